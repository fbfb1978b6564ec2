# Raz's lemma: a set's density on a random subspace gathers about its mean. The variance falls as 1/subspace_dim.
dim: 1000
set: {halfspace: {threshold: 0.5}}
cross_section: {bins: 0}
sweep: {cross_section.subspace_dim: [4, 16, 64]}
stop: {relative_error: 0.04, estimates: density_variance}
