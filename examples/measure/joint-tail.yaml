# Five correlated risks all exceed six standard deviations. Plain sampling would never see it.
gaussian:
  covariance:
    - [1.0, 0.6, 0.4, 0.3, 0.2]
    - [0.6, 1.0, 0.6, 0.4, 0.3]
    - [0.4, 0.6, 1.0, 0.6, 0.4]
    - [0.3, 0.4, 0.6, 1.0, 0.6]
    - [0.2, 0.3, 0.4, 0.6, 1.0]
set:
  box: {lower: 6}
measure: {}
stop: {relative_error: 1e-4}
