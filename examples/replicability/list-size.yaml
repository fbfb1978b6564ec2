# Theorem E's learner against a plain consistent one, on 16 projections that each differ from the target on 1% of
# the points. A sample of 100 leaves many of them standing, so the plain learner needs a list of 16. The majority vote
# is nearly always right, so the learner that tries it first needs a list of 1.
name: list-size
replicability:
  projections: 16
  disagreement: 0.01
  target: 1
  examples: 100
sweep:
  replicability.learner: [random_consistent, majority_first]
