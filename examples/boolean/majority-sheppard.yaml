# As the voters grow, majority's stability falls toward Sheppard's (2/π)·arcsin ρ, which is shown beside it.
function: majority
noise_stability:
  rho: [0.5, 0.9]
sweep:
  dim: [3, 11, 101, 1001, 10001]
stop: {std_error: 5e-4}
