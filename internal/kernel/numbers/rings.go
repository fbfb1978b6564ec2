package numbers

// RingColumns is the width of a row that has its first half again at its end, so that a window can start anywhere there.
const RingColumns = SumColumns + SumColumns/2
