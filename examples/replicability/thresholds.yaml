# Thresholds on 20 equally likely points. The learner becomes stable once a sample is likely to hold both
# neighbours of the target.
name: thresholds
replicability:
  thresholds: 20
  target: 8
  examples: 10
  learner: random_consistent
sweep:
  replicability.examples: [10, 30, 100]
