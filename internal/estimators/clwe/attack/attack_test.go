package attack

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mehler-mc/mehler/internal/estimators/clwe/instance"
	"github.com/mehler-mc/mehler/internal/rng"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// recorder keeps the instance that an attack is given, so that a test can redo the attack from its definition.
type recorder struct {
	Attack
	dim    int
	points [][]float64
	angles []float64
}

func (r *recorder) Begin(stream *rng.Stream) {
	r.points, r.angles = nil, nil
	r.Attack.Begin(stream)
}

func (r *recorder) Observe(b *Batch) {
	width := len(b.X) / ((r.dim + 11) / 12 * 12)
	for i := range b.Count {
		x, angle := make([]float64, r.dim), 0.0
		for j := range x {
			x[j] = float64(b.X[j*width+i])
		}
		if b.Phase != nil {
			angle = 2 * math.Pi * float64(b.Phase[i])
		}
		r.points, r.angles = append(r.points, x), append(r.angles, angle)
	}
	r.Attack.Observe(b)
}

// compare runs some trials, and checks the outcome of each instance against a plain float64 version.
func compare(t *testing.T, spec *pb.Attack, s Setting, plain func(*recorder) (statistic float64, direction []float64)) {
	t.Helper()
	design, err := For(spec, s)
	if err != nil {
		t.Fatal(err)
	}
	fresh := design.New
	design.New = func() Attack { return &recorder{Attack: fresh(), dim: s.Dim} }
	trial, stream := NewTrial(s, design), rng.New(nil, 0)
	for range 3 {
		verdicts, err := trial.Run(stream)
		if err != nil {
			t.Fatal(err)
		}
		for seen, got := range map[*recorder]Outcome{trial.planted.(*recorder): verdicts.Planted, trial.uniform.(*recorder): verdicts.Uniform} {
			statistic, direction := plain(seen)
			guess := widen(got.Direction)
			cosine := floats.Dot(guess, direction) / floats.Norm(guess, 2) / floats.Norm(direction, 2)
			if design.SignBlind {
				cosine = math.Abs(cosine)
			}
			if len(seen.points) != s.Examples || !(math.Abs(got.Statistic-statistic) <= 1e-4*(1+math.Abs(statistic)) && cosine > 0.999) {
				t.Errorf("%v in %+v: got %v from %d examples, want %v; the directions have cosine %v", spec, s, got.Statistic, len(seen.points), statistic, cosine)
			}
		}
	}
}

func widen(v []float32) []float64 {
	wide := make([]float64, len(v))
	for i, x := range v {
		wide[i] = float64(x)
	}
	return wide
}

func setting(dim, sparsity, examples int) Setting {
	return Setting{Parameters: instance.Parameters{Period: 2, Sigma: 0.1}, Secrets: instance.Secrets{Dim: dim, Sparsity: sparsity}, Examples: examples}
}

func TestMeanMatchesItsDefinition(t *testing.T) {
	compare(t, &pb.Attack{Kind: &pb.Attack_Mean{}}, setting(13, 0, 1100), func(r *recorder) (float64, []float64) {
		sum, weight := make([]float64, r.dim), 0.0
		for i, x := range r.points {
			floats.AddScaled(sum, math.Sin(r.angles[i]), x)
			weight += math.Pow(math.Sin(r.angles[i]), 2)
		}
		return floats.Dot(sum, sum) / weight, sum
	})
}

func TestSpectralMatchesAFullDecomposition(t *testing.T) {
	plain := func(r *recorder) (float64, []float64) {
		matrix := mat.NewSymDense(r.dim, nil)
		for i, x := range r.points {
			matrix.SymRankOne(matrix, math.Cos(r.angles[i]), mat.NewVecDense(r.dim, x))
			for j := range r.dim {
				matrix.SetSym(j, j, matrix.At(j, j)-math.Cos(r.angles[i]))
			}
		}
		var eigen mat.EigenSym
		var vectors mat.Dense
		eigen.Factorize(matrix, true)
		eigen.VectorsTo(&vectors)
		return -eigen.Values(nil)[0], mat.Col(nil, 0, &vectors)
	}
	for _, s := range []Setting{setting(1, 0, 5), setting(7, 0, 1100), setting(64, 0, 600), setting(150, 0, 700)} {
		compare(t, &pb.Attack{Kind: &pb.Attack_Eigenvector{}}, s, plain)
		s.Homogeneous = true
		compare(t, &pb.Attack{Kind: &pb.Attack_Covariance{}}, s, plain)
	}
	compare(t, &pb.Attack{Kind: &pb.Attack_Eigenvector{}}, setting(50, 0, 16), plain)
}

func bestCandidate(r *recorder, period float64, candidates [][]float64) (best float64, direction []float64) {
	best = math.Inf(-1)
	for _, v := range candidates {
		score := 0.0
		for i, x := range r.points {
			score += math.Cos(2*math.Pi*floats.Dot(v, x)/period - r.angles[i])
		}
		if score > best {
			best, direction = score, v
		}
	}
	return best, direction
}

func TestRandomSearchMatchesItsDefinition(t *testing.T) {
	s := setting(5, 0, 700)
	compare(t, &pb.Attack{Kind: &pb.Attack_Periodogram{Periodogram: &pb.PeriodogramAttack{Candidates: new(uint64(30))}}}, s,
		func(r *recorder) (float64, []float64) {
			return bestCandidate(r, s.Period, slices.Collect(slices.Chunk(widen(r.Attack.(*randomSearch).candidates), s.Dim)))
		})
}

func TestSparseSearchTriesEverySecret(t *testing.T) {
	const dim, ternaryVectors = 6, 729
	for sparsity := 1; sparsity <= dim; sparsity++ {
		var candidates [][]float64
		for code := range ternaryVectors {
			v := make([]float64, dim)
			for j := range v {
				v[j], code = float64(code%3-1), code/3
			}
			if floats.Norm(v, 1) == float64(sparsity) {
				candidates = append(candidates, instance.Unit(v))
			}
		}
		s := setting(dim, sparsity, 530)
		compare(t, &pb.Attack{Kind: &pb.Attack_Periodogram{Periodogram: &pb.PeriodogramAttack{}}}, s,
			func(r *recorder) (float64, []float64) { return bestCandidate(r, s.Period, candidates) })
	}
}

func TestLabelOnlyMatchesItsDefinition(t *testing.T) {
	spec := &pb.Attack{Kind: &pb.Attack_LabelOnly{LabelOnly: &pb.LabelOnlyAttack{HeldOut: new(uint64(500))}}}
	compare(t, spec, setting(9, 0, 1100), func(r *recorder) (agreed float64, normal []float64) {
		normal = make([]float64, r.dim)
		for i, x := range r.points {
			if label := math.Copysign(1, math.Pi-r.angles[i]); i < 600 {
				floats.AddScaled(normal, label, x)
			} else if label*floats.Dot(normal, x) > 0 {
				agreed++
			}
		}
		return agreed, normal
	})
}
