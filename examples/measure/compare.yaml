# An ellipse against the disc of the same area, on the same points. The disc has the larger measure.
dim: 2
sets:
  disc: {ball: {radius: 1}}
  ellipse: {quadric: {q: [[1.1025, 0.9070295]], c: 1}}
baseline: disc
measure: {}
stop: {std_error: 2e-5}
