# The Gaussian correlation inequality for two slabs: at rho = 1, joint is the measure of their intersection, and
# covariance, which is that less the product of their measures, cannot be negative.
sets:
  first:
    slab: {normal: [1, 0], half_width: 1}
  second:
    slab: {normal: [0.6, 0.8], half_width: 0.5}
noise_stability:
  rho: [0.5, 0.9, 1]
stop: {std_error: 5e-5, estimates: covariance}
