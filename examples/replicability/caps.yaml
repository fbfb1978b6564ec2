# Four caps at the corners of a tetrahedron just cover the sphere at an angle of arccos(1/3). Thickened a little,
# they meet in threes, as any antipodal-free open cover of this sphere must somewhere.
name: caps
cover_overlap:
  cover:
    caps:
      centres: [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
      angle: 1.23096
      thickness: 0.02
