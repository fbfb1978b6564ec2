package search

// flats remembers the latest hyperplanes found to hold many sites. Every sweep with its pivots on one meets the same
// tie, which then needs no arithmetic. What is remembered changes no result.
type flats struct {
	// on has a bit for each hyperplane that a site is known to lie on.
	on    []uint64
	count uint
}

// hold tells whether the pivots and the events' sites are known to lie on one hyperplane.
func (f *flats) hold(pivots []int32, events []event) bool {
	if f.on == nil {
		return false
	}
	common := ^uint64(0)
	for _, pivot := range pivots {
		common &= f.on[pivot]
	}
	for _, e := range events {
		common &= f.on[e.site()]
	}
	return common != 0
}

// remember notes a tie, if it is large enough to pay for forgetting the oldest.
func (f *flats) remember(sites int, pivots []int32, events []event) {
	if len(events) < max(8, sites/256) {
		return
	}
	if f.on == nil {
		f.on = make([]uint64, sites)
	}
	bit := uint64(1) << (f.count % 64)
	f.count++
	for site := range f.on {
		f.on[site] &^= bit
	}
	for _, pivot := range pivots {
		f.on[pivot] |= bit
	}
	for _, e := range events {
		f.on[e.site()] |= bit
	}
}
