package store

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

func TestEncodingInPartsHasTheSameBytes(t *testing.T) {
	random, matrix := rand.New(rand.NewPCG(1, 1)), &pb.Matrix{Columns: 7}
	for range 7 * partBytes / 10 {
		matrix.Values = append(matrix.Values, random.NormFloat64())
	}
	set := &pb.Set{Kind: &pb.Set_Polytope{Polytope: &pb.Polytope{A: matrix, B: []float64{1}}}}
	for name, m := range map[string]proto.Message{
		"a matrix": &pb.JobSpec{Seed: 3, Dim: new(uint64(0)), Set: set, Gaussian: &pb.Gaussian{}, Estimator: &pb.JobSpec_Measure{Measure: &pb.Measure{}}},
		"a map":    &pb.JobSpec{Sets: map[string]*pb.Set{"b": set, "a": set}, Baseline: "a"},
		"a table":  &pb.KSum{K: 3, Numbers: &pb.Table{Text: strings.Repeat("1,é\n", partBytes/2)}},
		"a plan":   &pb.Plan{Seed: []byte{1}, Summary: []string{"a", "b"}, Detail: make([]byte, 2*partBytes), SmallestErrors: []*pb.SmallestError{{}}},
	} {
		content := Encoding(m)
		if want := Encode(m); !bytes.Equal(content.Bytes(), want) || content.Size != len(want) || content.Hash() != Whole(want).Hash() {
			t.Errorf("%s is encoded differently", name)
		}
	}
	for part := range Encoding(set).Parts {
		if len(part) > partBytes {
			t.Errorf("a part of the matrix has %d bytes", len(part))
		}
	}
}
