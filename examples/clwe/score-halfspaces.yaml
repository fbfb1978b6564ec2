# Scores halfspaces that a learner found. Both fields may name files, such as the secret that `mehler sample` wrote.
clwe:
  period: 1
  sigma: 0.05
  secret: [0.6, 0, -0.8]
  halfspaces:
    - [0.59, 0.02, -0.81]
    - [0.5, 0.2, -0.8]
    - [1, 0, 0]
stop: {std_error: 1e-4}
