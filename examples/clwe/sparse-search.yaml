# Trying all 4,480 sparse secrets works at a short period with few examples, until the noise nears a third of it.
dim: 16
clwe_attack: {period: 0.05, examples: 128, sparsity: 3, attack: periodogram}
sweep:
  clwe_attack.sigma: [0.005, 0.01, 0.0125, 0.015, 0.025]
stop: {std_error: 0.02}
