# The line that best tells sprouted seeds from dormant ones, and whether chance could do as well.
# The data is made up, and has ties and missing values.
max_halfspace:
  points: seeds.csv
  columns: [length_mm, width_mm]
  label: outcome
  red: sprouted
  permutations: 999
