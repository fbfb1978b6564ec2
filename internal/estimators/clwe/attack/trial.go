package attack

import (
	"math"

	"github.com/mehler-mc/mehler/internal/estimators/clwe/instance"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
)

// MinPeriod keeps the rounding of s·x in float32 below a hundredth of a period.
const MinPeriod = 1e-4

// Trial draws a fresh secret, and runs an attack on a planted instance and on a uniform one. The two share their Gaussian
// points, which halves the drawing and leaves each with its right distribution. A Trial belongs to one thread.
type Trial struct {
	Setting
	planted, uniform Attack
	pancakes         *instance.Pancakes

	batch                 Batch
	secret                []float32
	along, noise, layered []float32
}

// Verdicts are a trial's results.
type Verdicts struct {
	Planted, Uniform Outcome
	// Cosine is between the secret and the guess at it from the planted instance.
	Cosine float64
}

// standIn is an attack that is shown the secret. It gets one for uniform instances too, where it means nothing.
type standIn interface {
	Attack
	reveal(secret []float32)
}

// TrialCost is the time and memory of one trial.
func TrialCost(s Setting, d Design) (seconds, bytes float64) {
	return 2*d.Seconds + s.seconds(float64(25*s.Dim+100)), 2*d.Bytes + 4*float64((s.Dim+2*kernel.GramRows)*(s.Width()+1))
}

// NewTrial allocates a trial.
func NewTrial(s Setting, d Design) *Trial {
	row := func() []float32 { return make([]float32, s.Width()) }
	t := &Trial{Setting: s, planted: d.New(), uniform: d.New(), secret: s.Buffer(1), along: row(), noise: row()}
	t.batch.X = make([]float32, kernel.RoundUp(s.Dim, kernel.GramRows)*s.Width())
	if s.Homogeneous {
		t.pancakes, t.layered = instance.NewPancakes(s.Parameters), row()
	} else {
		t.batch.Phase = row()
	}
	return t
}

// Run carries out one trial.
func (t *Trial) Run(stream *rng.Stream) (v Verdicts, err error) {
	t.Draw(stream, t.secret)
	for _, a := range [...]Attack{t.planted, t.uniform} {
		if shown, ok := a.(standIn); ok {
			shown.reveal(t.secret)
		}
		a.Begin(stream)
	}
	b, width := &t.batch, len(t.along)
	for b.First = 0; b.First < t.Examples; b.First += width {
		b.Count = min(width, t.Examples-b.First)
		t.drawUniform(stream)
		t.uniform.Observe(b)
		t.plant(stream)
		t.planted.Observe(b)
	}
	if v.Uniform, err = t.uniform.Conclude(); err != nil {
		return v, err
	}
	v.Planted, err = t.planted.Conclude()
	if square := instance.Dot(v.Planted.Direction, v.Planted.Direction); square > 0 {
		cosine := instance.Dot(v.Planted.Direction, t.secret) / math.Sqrt(square*instance.Dot(t.secret, t.secret))
		v.Cosine = min(max(cosine, -1), 1)
	}
	return v, err
}

func (t *Trial) drawUniform(stream *rng.Stream) {
	b, width := &t.batch, len(t.along)
	stream.Normals(b.X[:t.Dim*width])
	for row := 0; row < t.Dim && b.Count < width; row++ {
		clear(b.X[row*width:][b.Count:width])
	}
	if t.Homogeneous {
		return
	}
	for i := 0; i < b.Count; i += 2 {
		bits := stream.Uint64()
		b.Phase[i], b.Phase[i+1] = float32(int32(bits>>40))/(1<<24), float32(int32(bits&(1<<24-1)))/(1<<24)
	}
	clear(b.Phase[b.Count:])
}

// plant turns the uniform batch into a planted one.
func (t *Trial) plant(stream *rng.Stream) {
	b, width := &t.batch, len(t.along)
	kernel.CombineRows(t.along, b.X, t.secret)
	stream.Normals(t.noise)
	if !t.Homogeneous {
		// Noise of four periods is already uniform within 1e-137, and more would only cost digits.
		kernel.Mix(b.Phase, t.along, t.noise, float32(1/t.Period), float32(min(4, t.Sigma/t.Period)))
		kernel.Fractions(b.Phase)
		clear(b.Phase[b.Count:])
		return
	}
	stream.Normals(t.layered)
	for i, along := range t.along[:b.Count] {
		t.layered[i] = float32(t.pancakes.Draw(stream, float64(t.layered[i]), float64(t.noise[i]))) - along
	}
	clear(t.layered[b.Count:])
	for j, entry := range t.secret {
		row := b.X[j*width:][:width]
		kernel.Mix(row, row, t.layered, 1, entry)
	}
}
