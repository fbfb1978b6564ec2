# The far tail of a weighted sum of squares: a shifted, stretched Gaussian leaves a large ball.
gaussian:
  mean: [1, 0, 0, 2]
  sigma: [1, 2, 3, 0.5]
set:
  complement:
    ball: {radius: 40}
measure: {}
stop: {relative_error: 1e-3}
