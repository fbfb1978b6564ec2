package sched

import (
	"slices"
	"sort"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// span is the blocks from start up to, and not including, end.
type span struct{ start, end uint64 }

func spanOf(r *pb.BlockRange) span { return span{r.GetStart(), r.GetEnd()} }

func (s span) proto() *pb.BlockRange { return &pb.BlockRange{Start: s.start, End: s.end} }

func (s span) size() uint64 { return s.end - s.start }

// ranges is a set of blocks, as sorted spans that neither overlap nor touch.
type ranges []span

// overlapping returns the indexes of the spans that share a block with s.
func (r ranges) overlapping(s span) (first, end int) {
	first = sort.Search(len(r), func(i int) bool { return r[i].end > s.start })
	for end = first; end < len(r) && r[end].start < s.end; {
		end++
	}
	return first, end
}

func (r ranges) intersects(s span) bool {
	first, end := r.overlapping(s)
	return first < end
}

func (r ranges) contains(s span) bool {
	first, end := r.overlapping(s)
	return first < end && r[first].start <= s.start && s.end <= r[first].end
}

func (r ranges) size() (blocks uint64) {
	for _, s := range r {
		blocks += s.size()
	}
	return blocks
}

func (r *ranges) add(s span) {
	first, end := r.overlapping(span{max(s.start, 1) - 1, s.end + 1})
	if first < end {
		s = span{min(s.start, (*r)[first].start), max(s.end, (*r)[end-1].end)}
	}
	*r = slices.Replace(*r, first, end, s)
}

func (r *ranges) remove(s span) {
	first, end := r.overlapping(s)
	if first == end {
		return
	}
	rest := make([]span, 0, 2)
	if before := (span{(*r)[first].start, s.start}); before.start < before.end {
		rest = append(rest, before)
	}
	if after := (span{s.end, (*r)[end-1].end}); after.start < after.end {
		rest = append(rest, after)
	}
	*r = slices.Replace(*r, first, end, rest...)
}

// gaps returns the parts of s that are not in the set.
func (r ranges) gaps(s span) ranges {
	gaps := ranges{s}
	first, end := r.overlapping(s)
	for _, taken := range r[first:end] {
		gaps.remove(taken)
	}
	return gaps
}
