# A set written in Python, against a built-in one on the same points. Run it with --allow-exec.
dim: 2
sets:
  disc: {ball: {radius: 1.2}}
  star:
    external: {command: [python3, star.py], files: star.py, parameters: {depth: 0.3}}
baseline: disc
noise_stability: {rho: 0.9}
stop: {std_error: 3e-3}
