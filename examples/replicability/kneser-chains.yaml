# Every Kneser colouring of the subsets of 12 elements has a chain with 1 + 12/2 colours, and this one has none with
# more. One random chain in 720 reaches that, and the result spells one out.
name: kneser-chains
dim: 12
kneser_chains: {colouring: least_element}
