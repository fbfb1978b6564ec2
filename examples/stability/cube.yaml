# The cube of measure 1/2 in 1,024 dimensions, with its closed form beside each estimate.
dim: 1024
set:
  cube: {measure: 0.5}
noise_stability:
  rho: [0.1, 0.5, 0.9, 0.99]
stop: {std_error: 2e-4}
