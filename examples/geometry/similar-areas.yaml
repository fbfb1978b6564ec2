# Appendix C of De and Servedio: a product of n^(1/4) signs, and a convex body of e^(√n/2) random halfspaces
# (Nazarov's), have about the same surface area. different-stabilities.yaml has the rest of the story.
dim: 81
sets:
  signs: {sign_product: {count: 3}}
  nazarov: {random_halfspaces: {count: 90, threshold: 2.4}}
baseline: signs
surface_area: {}
stop: {std_error: 3e-3}
