# A distribution at which Theorem E's learner needs its whole list of 1 + 8/2. Four projections are always right,
# and four err so often that the vote errs on 5% of the points, which is just what the learner tolerates.
# Half of the samples return the vote, and the others one of the four that fit.
name: hardest-list
replicability:
  projections: 8
  disagreement: [0, 0, 0, 0, 0.5623, 0.5623, 0.5623, 0.5623]
  target: 1
  examples: 10000
  learner: majority_first
  tolerance: 0.05
