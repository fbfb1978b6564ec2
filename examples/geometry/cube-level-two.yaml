# The Hermite weight of the cube of measure 1/2 against n. It has none at levels 0 and 1, and about (ln n)²/n at level 2,
# so the bound of 1/n for symmetric convex sets (De and Servedio, Theorem 6) is nearly tight.
set: {cube: {measure: 0.5}}
hermite: {max_level: 2}
sweep: {dim: [16, 64, 256, 1024]}
stop: {std_error: 1e-3}
