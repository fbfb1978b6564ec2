# Tribes has the least level-1 weight that a balanced monotone function can have: about (ln n)²/n.
# These dimensions are width × round(2^width·ln 2), for the widths 4, 6, 8, 10 and 13.
function: tribes
fourier: {max_level: 1}
sweep:
  dim: [44, 264, 1416, 7100, 73814]
stop: {std_error: 5e-4}
