# When y′ is uniform no halfspace has an advantage, not even the secret's.
clwe: {period: 0.25, sigma: 0.025}
sweep:
  clwe.hypothesis: [planted, uniform]
stop: {std_error: 1e-5}
