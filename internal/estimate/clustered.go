package estimate

// Clustered is Proportion for units whose share is an average of frequencies, each among at least so many independent
// trials. Those bound a rare event better than the units do, even at the most variance that such a share can have.
func Clustered(s Shares, trials uint64) Estimate {
	byUnits := Proportion(s)
	s.Units, s.Variance, s.Step = s.Units*trials, s.Mean*(1-s.Mean), 1
	if byTrials := Proportion(s); byTrials.Sampling < byUnits.Sampling {
		return byTrials
	}
	return byUnits
}
