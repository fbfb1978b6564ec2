dim: 1024
set:
  cube: {measure: 0.5}
noise_stability: {rho: [0.5, 0.9, 0.99]}
stop: {std_error: 2e-4}
