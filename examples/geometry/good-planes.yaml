# Claim 2.2 of De and Servedio: if a set has a density from β to 1/2 on a sphere, then on at least β/2 of the planes
# it has a density from β/4 to 9/10. Here β = 0.4, so each within is at least 0.2.
dim: 256
sets:
  cube: {cube: {measure: 0.45}}
  halfspace: {halfspace: {measure: 0.45}}
  slab: {slab: {measure: 0.45}}
cross_section:
  subspace_dim: 2
  radius: 16
  within: [0.1, 0.9]
