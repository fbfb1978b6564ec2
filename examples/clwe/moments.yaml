# Both moment attacks, and the learner that sees only labels, work only for periods near 3.
dim: 16
clwe_attack: {sigma: 0.05, examples: 2000}
sweep:
  clwe_attack.attack: [mean, eigenvector, label_only]
  clwe_attack.period: [3, 2.25, 1]
stop: {std_error: 0.02}
