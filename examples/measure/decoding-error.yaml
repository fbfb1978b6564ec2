# Noise leaves the Voronoi cell of the hexagonal lattice: the chance that a decoder picks the wrong point.
gaussian: {sigma: 0.1}
set:
  complement:
    polytope:
      a: [[1, 0], [0.5, 0.8660254], [-0.5, 0.8660254], [-1, 0], [-0.5, -0.8660254], [0.5, -0.8660254]]
      b: 0.5
measure: {}
stop: {relative_error: 1e-4}
sweep: {gaussian.sigma: [0.2, 0.1, 0.05, 0.02]}
