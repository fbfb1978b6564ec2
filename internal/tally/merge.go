// Package tally adds up what blocks find. Merging is exact and so does not depend on order or grouping.
package tally

import (
	"bytes"
	"errors"

	"google.golang.org/protobuf/proto"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// ErrShape reports tallies that cannot have come from the same plan.
var ErrShape = errors.New("the tallies have different shapes")

// Compatible tells whether Merge would accept the two tallies.
func Compatible(a, b *pb.Tally) bool {
	return b != nil && len(b.Sums)%sumBytes == 0 &&
		(a == nil || len(a.Counts) == len(b.Counts) && len(a.Sums) == len(b.Sums) && len(a.Maxima) == len(b.Maxima))
}

// Merge adds src to dst and returns dst, or a copy of src if dst is nil. On an error it changes nothing.
func Merge(dst, src *pb.Tally) (*pb.Tally, error) {
	if !Compatible(dst, src) {
		return dst, ErrShape
	}
	if dst == nil {
		return proto.CloneOf(src), nil
	}
	for i, count := range src.Counts {
		dst.Counts[i] += count
	}
	addSums(dst.Sums, src.Sums)
	if len(src.KeyedCounts) > 0 {
		dst.KeyedCounts = mergeKeyed(dst.KeyedCounts, src.KeyedCounts)
	}
	for i, m := range src.Maxima {
		if beats(m, dst.Maxima[i]) {
			dst.Maxima[i] = m
		}
	}
	return dst, nil
}

func beats(m, best *pb.Maximum) bool {
	return m.Found && (!best.Found || m.Value > best.Value || m.Value == best.Value && m.Block < best.Block)
}

// mergeKeyed never changes an entry, so tallies may share them.
func mergeKeyed(a, b []*pb.KeyedCount) []*pb.KeyedCount {
	merged := make([]*pb.KeyedCount, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch bytes.Compare(a[0].Key, b[0].Key) {
		case -1:
			merged, a = append(merged, a[0]), a[1:]
		case 1:
			merged, b = append(merged, b[0]), b[1:]
		default:
			merged = append(merged, &pb.KeyedCount{Key: a[0].Key, Count: a[0].Count + b[0].Count})
			a, b = a[1:], b[1:]
		}
	}
	return append(append(merged, a...), b...)
}
