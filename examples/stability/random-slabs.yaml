# An intersection of many random slabs loses its stability within a short time t, where rho = exp(-t).
dim: 256
set:
  random_slabs: {count: 1024, half_width: 3.4}
noise_stability:
  t: [0.001, 0.01, 0.1, 1]
stop: {std_error: 3e-4}
