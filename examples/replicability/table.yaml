# A class given as a table, with a row for each hypothesis. The first three rows each err on one point, and six
# examples often miss it, so no output has a probability above 0.38.
name: table
replicability:
  class:
    - [1, 1, -1, -1]
    - [1, -1, 1, -1]
    - [1, -1, -1, 1]
    - [1, -1, -1, -1]
  distribution: [0.7, 0.15, 0.1, 0.05]
  target: 4
  examples: 6
  learner: first_consistent
