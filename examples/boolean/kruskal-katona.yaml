# A random monotone DNF's density rises through the middle slices faster than the Kruskal–Katona theorem requires.
dim: 200
function:
  random_dnf: {width: 6, monotone: true}
slice_density:
  ones: [86, 93, 100, 107, 114]
