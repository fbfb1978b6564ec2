# An attack written in Python, at two numbers of examples. It gets the estimates of any attack, and one of its own.
# Run it with --allow-exec.
dim: 8
clwe_attack:
  period: 4
  sigma: 0.1
  attack:
    external: {command: [python3, attack.py], files: attack.py, estimates: square}
sweep: {clwe_attack.examples: [20, 80]}
stop: {samples: 500}
