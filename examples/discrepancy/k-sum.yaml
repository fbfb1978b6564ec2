# Four numbers that add up to 0, found as a halfspace with a score of 4 among points in three dimensions.
k_sum:
  numbers: [-4127, -2903, -811, 370, 1259, 1996, 2498, 5203, 7741]
  k: 4
