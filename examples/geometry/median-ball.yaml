# The median ball's advantage on n random slabs in R^n, of measure near 1/2. It falls as about (ln n)/√n:
# Theorems 4 and 5 of De and Servedio say that 1/√n can always be had, and little more.
set: {random_slabs: {}}
weak_learning: {examples: 0}
sweep:
  - {dim: 16, set.random_slabs.count: 16, set.random_slabs.half_width: 2.01}
  - {dim: 64, set.random_slabs.count: 64, set.random_slabs.half_width: 2.54}
  - {dim: 256, set.random_slabs.count: 256, set.random_slabs.half_width: 3.0}
  - {dim: 1024, set.random_slabs.count: 1024, set.random_slabs.half_width: 3.4}
stop: {std_error: 1e-3, estimates: advantage}
