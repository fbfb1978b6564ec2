# The mean stability of an intersection of random slabs, and how much it varies from one draw of the slabs to the next.
dim: 16
set:
  random_slabs: {count: 32, half_width: 2.2, instances: 100}
noise_stability:
  rho: [0.5, 0.9]
