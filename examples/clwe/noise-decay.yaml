# The advantage decays as exp(−2π²σ²/T²). These steps of σ multiply that by 1/e each.
clwe: {period: 0.25}
sweep:
  clwe.sigma: [0, 0.05627, 0.07958, 0.09746, 0.11254, 0.12582, 0.13783]
stop: {relative_error: 0.02, estimates: advantage}
