# A randomised-smoothing certificate for a classifier in Python, which calls the input itself a cat.
# A two-sided 99.8% interval makes the low end for cat a one-sided 99.9% bound. If it is above 1/2, the smoothed
# classifier says cat everywhere within sigma·Φ⁻¹(low) of the input. Run it with --allow-exec.
external:
  command: [python3, smoothing.py]
  files: smoothing.py
  parameters: {sigma: 0.5}
  estimates: [cat, dog, bird]
confidence: 0.998
stop: {samples: 50000}
