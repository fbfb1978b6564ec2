# Kulldorff's scan over all discs. Each orchard has a row for its blighted trees and one for its sound ones.
# The data is made up, with a higher rate within 4 km of (13, 7).
max_halfspace:
  points: orchards.csv
  label: state
  red: blighted
  weight: trees
  shape: ball
  score: kulldorff
