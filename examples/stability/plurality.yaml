# How often an election between three candidates keeps its winner under noise, and who wins in their place.
partition:
  plurality: {candidates: 3}
noise_stability:
  rho: [0.5, 0.9]
stop: {std_error: 1e-4}
