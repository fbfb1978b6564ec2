package discrepancy_test

import "flag"

var thoroughness = flag.Int("thoroughness", 1, "multiplies the number of random instances")

func trials(usual int) int { return usual * *thoroughness }
