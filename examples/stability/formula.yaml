# A set given by a condition. Its sum has one term for each coordinate, so it is sampled as fast as a built-in ball.
dim: 100
set:
  expr: sum(log(1 + x^2)) < 53
noise_stability:
  rho: [0.5, 0.9]
stop: {std_error: 5e-4}
