package kernel

// TotalLength is the sum of the arcs' lengths.
func (a Arcs) TotalLength() (sum uint64) {
	for _, length := range a.length {
		sum += uint64(length)
	}
	return sum
}
