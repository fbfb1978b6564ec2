# Gaussian pancakes in the (β, γ) convention. Their covariance gives them away only while γ is near 1.
dim: 16
clwe_attack: {beta: 0.05, examples: 4000, homogeneous: true, attack: covariance}
sweep:
  clwe_attack.gamma: [1, 1.2, 1.3, 1.5]
stop: {std_error: 0.02}
