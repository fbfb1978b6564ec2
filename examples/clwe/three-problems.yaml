# The secret's halfspace beats guessing at all three problems, and a tilt of a few degrees loses the edge.
clwe:
  period: 0.25
  sigma: 0.025
  cosine: [1, 0.9995, 0.998, 0.99]
stop: {std_error: 1e-5}
