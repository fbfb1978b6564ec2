# Is an ellipse more stable than the disc of the same Gaussian measure? Both are evaluated on the same points, and the
# ellipse's size is found by sampling, with that error carried into each difference.
dim: 2
sets:
  disc:
    ball: {measure: 0.5}
  ellipse:
    quadric: {q: [1, 1.5], measure: 0.5}
baseline: disc
noise_stability:
  rho: [0.1, 0.5, 0.9]
stop: {std_error: 1e-4, estimates: difference}
