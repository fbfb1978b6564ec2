# A cube's density on the spheres that hold most of the Gaussian, and how much it gains on a sphere 2% smaller.
# The ratios compare that gain with the rates of Theorems 8 and 9 of De and Servedio.
dim: 256
set: {cube: {measure: 0.5}}
shell_density: {quantile: [0.01, 0.5, 0.99], kappa: 0.02}
stop: {std_error: 3e-4}
