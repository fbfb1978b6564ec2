# To detect the secret the mean attack needs examples in proportion to √dim: these settings do about equally well.
clwe_attack: {period: 2.75, sigma: 0.1, attack: mean}
sweep:
  - {dim: 16, clwe_attack.examples: 430}
  - {dim: 64, clwe_attack.examples: 750}
  - {dim: 256, clwe_attack.examples: 1400}
  - {dim: 1024, clwe_attack.examples: 2700}
stop: {samples: 300}
