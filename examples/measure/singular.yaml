# Three coordinates that sum to 0, so the covariance has rank 2, and the box cuts a triangle from their plane.
gaussian:
  covariance: [[2, -1, -1], [-1, 2, -1], [-1, -1, 2]]
set:
  box: {upper: 1}
measure: {}
stop: {relative_error: 1e-5}
