# In the paper's own parameters, P[y = 1 and s·x ≥ kT] ("joint") stays above its lower bound at each threshold.
dim: 1024
clwe: {eta: 8, kappa: 2, c_prime: 1, k: [0, 1, 4, 16]}
stop: {std_error: 1e-6, estimates: joint}
