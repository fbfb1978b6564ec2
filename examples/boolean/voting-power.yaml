# Influence is voting power (Banzhaf's index). With 12 of 17 votes needed, the last voter never matters.
function:
  threshold: {weights: [4, 4, 4, 2, 2, 1], threshold: 7}
influence: {}
