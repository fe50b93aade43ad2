package explore

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// plane is a log density in two dimensions, with its slopes.
type plane func(x, y float64) (logDensity, dx, dy float64)

func (plane) Dim() int { return 2 }

func (p plane) LogDensity(position, gradient []float64) float64 {
	logDensity, dx, dy := p(position[0], position[1])
	if gradient != nil {
		gradient[0], gradient[1] = dx, dy
	}
	return logDensity
}

const ridgeCorrelation = 0.95

func ridge(x, y float64) (logDensity, dx, dy float64) {
	const r = ridgeCorrelation
	dx, dy = (r*y-x)/(1-r*r), (r*x-y)/(1-r*r)
	return (x*dx + y*dy) / 2, dx, dy
}

// banana is x ~ N(0, 1), y ~ N(x²/2, 0.3²).
func banana(x, y float64) (logDensity, dx, dy float64) {
	z := (y - x*x/2) / 0.3
	return -(x*x + z*z) / 2, -x + x*z/0.3, -z / 0.3
}

// ring falls off as a normal of sd 0.2 either side of radius 2.
func ring(x, y float64) (logDensity, dx, dy float64) {
	radius := math.Hypot(x, y)
	z := (radius - 2) / 0.2
	return -z * z / 2, -z / 0.2 * x / radius, -z / 0.2 * y / radius
}

// twoModes is an even mixture of normals of sd 0.5 at (1, 1) and (-1, -1).
func twoModes(x, y float64) (logDensity, dx, dy float64) {
	tilt := 4 * (x + y)
	logCosh := math.Abs(tilt) + math.Log1p(math.Exp(-2*math.Abs(tilt)))
	return logCosh - 2*(x*x+y*y), 4 * (math.Tanh(tilt) - x), 4 * (math.Tanh(tilt) - y)
}

// funnel is y ~ N(0, 1.2²), x ~ N(0, e^y) (after Neal 2003).
func funnel(x, y float64) (logDensity, dx, dy float64) {
	precision := math.Exp(-y)
	return -(y*y/1.44 + x*x*precision + y) / 2, -x * precision, -y/1.44 + (x*x*precision-1)/2
}

func planeScenes() []*scene {
	wide := interval{-3.4, 3.4}
	ringSD := math.Sqrt((4 + 3*0.04) / 2) // E r² = R² + 3σ²
	return []*scene{
		planeScene(ridge, wide, wide, scene{
			Name: "Ridge", start: []float64{-2, -1}, sd: []float64{1, 1},
			About: "A normal with correlation 0.95. The narrow direction limits the step, and the long one has to be travelled.",
		}),
		planeScene(banana, wide, interval{-1.8, 5}, scene{
			Name: "Banana", start: []float64{-2, 2.5}, sd: []float64{1, math.Sqrt(0.5 + 0.09)},
			About: "A curved ridge, on which no single direction is right everywhere. In only two dimensions a random walk can keep up: the gradient pays more in the network’s fifteen.",
		}),
		planeScene(ring, wide, wide, scene{
			Name: "Ring", start: []float64{-2, 0.5}, sd: []float64{ringSD, ringSD},
			About: "A thin shell, like the typical set in many dimensions. Momentum carries a sampler round it.",
		}),
		planeScene(twoModes, wide, wide, scene{
			Name: "Two modes", start: []float64{-1.5, -1}, sd: []float64{math.Sqrt(1.25), math.Sqrt(1.25)},
			About: "The gradient points away from the valley, so only a long step or momentum crosses it. This is why warmchain starts several chains in different places.",
		}),
		planeScene(funnel, interval{-4.5, 4.5}, interval{-4.5, 4.5}, scene{
			Name: "Funnel", start: []float64{1, 1}, sd: []float64{math.Exp(1.44 / 4), 1.2},
			About: "A step that suits the mouth is too long for the neck. Raise the step size, and watch HMC and NUTS diverge there.",
		}),
	}
}

// planeScene completes s with what all planes share.
func planeScene(target plane, across, up interval, s scene) *scene {
	s.target, s.smallestStep, s.length = target, 0.025, 4
	s.measure = func(position []float64) []float64 { return position }
	s.draw = func(position []float64) []float64 {
		return []float64{across.fraction(position[0]), up.fraction(position[1])}
	}
	s.Shading.add(shading(target, across, up)...)
	return &s
}

// shading gives each point of a grid the share of the grid's probability that is at lower density.
func shading(target plane, across, up interval) []float64 {
	const side = 128
	densities := make([]float64, side*side)
	for i := range densities {
		logDensity, _, _ := target(across.at(float64(i%side)/(side-1)), up.at(float64(i/side)/(side-1)))
		densities[i] = math.Exp(logDensity)
	}
	order, shares := make([]int, len(densities)), make([]float64, len(densities))
	floats.Argsort(densities, order)
	below := floats.CumSum(densities, densities)
	for rank, i := range order {
		shares[i] = below[rank] / below[len(below)-1]
	}
	return shares
}
