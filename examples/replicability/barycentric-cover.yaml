# Every antipodal-free open cover of the sphere in R^10 has a point in 6 of its sets, and this one has none in more.
name: barycentric-cover
dim: 10
cover_overlap:
  cover: {barycentric: {thickness: 0.05}}
