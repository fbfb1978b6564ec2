# The corollaries' distinguisher. A learner that found the secret's halfspace would break cLWE with about 1/T² held-out
# labels. Nobody has such a learner, so a stand-in is shown the secret.
dim: 16
clwe_attack:
  period: 0.25
  sigma: 0.025
  attack: {label_only: {learner: stand_in}}
sweep:
  clwe_attack.examples: [1000, 4000, 16000]
stop: {std_error: 0.02}
