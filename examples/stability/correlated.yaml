# A union of two sets, under a Gaussian with a mean and correlated coordinates.
gaussian:
  mean: [0.5, 0, 0]
  covariance: [[1, 0.6, 0], [0.6, 1, 0.3], [0, 0.3, 2]]
set:
  union:
    - box: {lower: 0}
    - ball: {radius: 1}
noise_stability:
  rho: [0.5, 0.9]
stop: {std_error: 3e-4}
