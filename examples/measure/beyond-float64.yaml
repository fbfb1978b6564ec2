# The measure of a receding corner falls below 1e-308. The result then gives its logarithm, and the relative target still holds.
gaussian:
  covariance: [[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]]
set:
  box: {lower: 10}
measure: {}
stop: {relative_error: 1e-4}
sweep: {set.box.lower: [10, 30, 100]}
