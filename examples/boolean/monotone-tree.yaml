# A monotone decision tree among 1,000 variables is learned by regression on the 12 most influential.
dim: 1000
function:
  random_tree: {depth: 6, monotone: true}
learn:
  learner: monotone_tree
  keep: 12
  examples: [100, 1000, 4000]
stop: {samples: 50}
