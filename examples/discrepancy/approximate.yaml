# A ball in three dimensions, by sampling. Its score is within 0.25 of the best one's, except with probability 0.05.
max_halfspace:
  points: seeds.csv
  label: outcome
  red: sprouted
  shape: ball
  score: fraction_difference
  epsilon: 0.25
