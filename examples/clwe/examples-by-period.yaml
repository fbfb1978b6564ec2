# The examples that the mean attack needs grow as T²·exp(4π²/T²), so it stops working just below T = 2.
dim: 8
clwe_attack: {sigma: 0, attack: mean}
sweep:
  clwe_attack.period: [3, 2.5, 2, 1.5]
  clwe_attack.examples: [100, 1000, 10000, 50000]
stop: {samples: 300}
