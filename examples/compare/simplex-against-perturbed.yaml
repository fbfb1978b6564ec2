# The standard simplex cuts the plane into three sectors of 120°. The other partition bends them. Compare the cells'
# measures too: unequal cells alone make a partition more stable.
sets:
  standard:
    partition:
      argmax:
        a: [[1, 0], [-0.5, 0.8660254037844386], [-0.5, -0.8660254037844386]]
  perturbed:
    partition:
      argmax:
        a: [[1.3, 0], [-0.5, 0.8660254037844386], [-0.5, -0.8660254037844386]]
        b: [-0.1, 0, 0]
baseline: standard
noise_stability:
  rho: [0.1, 0.5, 0.9]
stop: {std_error: 2e-5, estimates: difference}
