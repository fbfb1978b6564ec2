# With the noise a fixed share of the period, the advantage is linear in T: the slope is 1.
clwe: {}
sweep:
  - {clwe.period: 0.3, clwe.sigma: 0.03}
  - {clwe.period: 0.1, clwe.sigma: 0.01}
  - {clwe.period: 0.03, clwe.sigma: 0.003}
  - {clwe.period: 0.01, clwe.sigma: 0.001}
  - {clwe.period: 0.003, clwe.sigma: 0.0003}
stop: {relative_error: 0.003, estimates: advantage}
