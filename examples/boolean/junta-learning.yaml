# The examples needed to learn a random junta exactly grow like 2^k, among 100 variables.
dim: 100
function:
  random_junta: {size: 2, seed: 3}
learn:
  learner: junta
  examples: [32, 128, 512, 2048]
  degree: 2
sweep:
  function.random_junta.size: [2, 4, 6, 8]
stop: {samples: 100}
