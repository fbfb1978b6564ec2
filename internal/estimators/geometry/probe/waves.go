package probe

import "math"

// wave is level + cos1·cos θ + sin1·sin θ + cos2·cos 2θ + sin2·sin 2θ. The curve is outside where it is positive.
type wave struct{ level, cos1, sin1, cos2, sin2 float64 }

// node is a wave's value at an angle.
type node struct {
	angle           uint32
	cos, sin, value float64
}

func (w *wave) at(angle uint32, cos, sin float64) node {
	value := w.level + float64(w.cos1*cos) + float64(w.sin1*sin) + float64(w.cos2*(cos-sin)*(cos+sin)) + float64(w.sin2*2*cos*sin)
	return node{angle, cos, sin, value}
}

// An interval of depth d is a quarter turn halved d times.
const (
	// At straightDepth a lone root is found by interpolation, and at lastDepth two roots are taken for none.
	straightDepth = 10
	lastDepth     = 20
)

// bisectors scale the sum of the unit vectors at an interval's ends to unit length.
var bisectors = func() (scales [lastDepth]float64) {
	cos := 0.0
	for depth := range scales {
		cos = math.Sqrt((1 + cos) / 2)
		scales[depth] = 0.5 / cos
	}
	return scales
}()

// rootSearch halves intervals until the bound on the wave's curvature shows that each holds one root or none.
type rootSearch struct {
	*wave
	curvature float64
	outside   spanList
	since     uint32
}

// positive writes the spans where the wave is positive over dst.
func (w *wave) positive(dst spanList) spanList {
	length := func(x, y float64) float64 { return math.Sqrt(float64(x*x) + float64(y*y)) }
	s := rootSearch{wave: w, curvature: length(w.cos1, w.sin1) + float64(4*length(w.cos2, w.sin2)), outside: dst[:0]}
	from := w.at(0, 1, 0)
	for range 4 {
		to := w.at(from.angle+turn/4, -from.sin, from.cos)
		s.search(from, to, 0)
		from = to
	}
	if from.value > 0 {
		s.outside = s.outside.withArc(s.since, turn-s.since)
	}
	return s.outside.union(0)
}

func (s *rootSearch) search(from, to node, depth int) {
	width := float64(to.angle-from.angle) * (2 * math.Pi / turn)
	bend, crosses := s.curvature*width*width, from.value > 0 != (to.value > 0)
	switch {
	case !crosses && (depth == lastDepth || !(8*min(math.Abs(from.value), math.Abs(to.value)) < bend)):
	case crosses && (depth == lastDepth || depth >= straightDepth && math.Abs(to.value-from.value) > 64*bend):
		root := from.angle + uint32(float64(to.angle-from.angle)*(from.value/(from.value-to.value)))
		if from.value > 0 {
			s.outside = s.outside.withArc(s.since, root-s.since)
		}
		s.since = root
	default:
		middle := s.at((from.angle+to.angle)/2, float64(bisectors[depth]*(from.cos+to.cos)), float64(bisectors[depth]*(from.sin+to.sin)))
		s.search(from, middle, depth+1)
		s.search(middle, to, depth+1)
	}
}
