# The two sets of similar-areas.yaml under heavy noise. The signs' stability is (2/π · asin ρ)^3, and falls far faster
# than the convex body's: surface area says little about stability when ρ is small.
dim: 81
sets:
  signs: {sign_product: {count: 3}}
  nazarov: {random_halfspaces: {count: 90, threshold: 2.4}}
noise_stability: {t: [1, 2]}
stop: {std_error: 5e-4}
