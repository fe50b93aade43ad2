package suggest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// An axis is one column of the settings. The value of a label is its place.
type axis struct {
	span
	name     string
	isNumber bool
	// origin and step make its grid, which only a rule of equality can leave, and only if loose.
	origin float64
	loose  bool
}

// A region is the settings that keep some limits.
type region struct {
	axes  []axis
	rules []rule
	usual *usual
	// restrained keeps the columns that have no range to what is usual.
	restrained bool
	notes      []string
}

// newRegion gives a column with no range that of training or, if it is not for an experiment to set, its typical value.
func newRegion(engine *predict.Engine, within Limits) (*region, error) {
	about := engine.Describe()
	var names, free, held []string
	for _, c := range about.Columns {
		names = append(names, c.Name)
	}
	l, err := within.parse(names, func(at int, _ string) bool { return about.Columns[at].Kind == "number" })
	if err != nil {
		return nil, err
	}
	g := &region{rules: l.rules}
	for at, c := range about.Columns {
		a, context := axis{name: c.Name, isNumber: c.Kind == "number"}, c.Name == about.Time || c.Name == about.Exposure || slices.Contains(about.Series, c.Name)
		switch {
		case l.spans[at] != nil:
			a.span = *l.spans[at]
		case a.isNumber && !context:
			a.low, a.high, free = *c.Min, *c.Max, append(free, c.Name)
		case c.Kind == "boolean":
			a.labels, free = []string{"false", "true"}, append(free, c.Name)
		case len(c.Levels) > 0 && !context:
			a.labels, free = c.Levels, append(free, c.Name)
		case a.isNumber:
			a.low, held = numberIn(c.Example), append(held, c.Name)
			if math.IsNaN(a.low) || c.Name == about.Time {
				a.low = *c.Max
			}
			a.high = a.low
		default:
			a.labels, held = []string{c.Example}, append(held, c.Name)
		}
		a.chooseGrid(engine.Model().Schema)
		g.axes = append(g.axes, a)
	}
	g.usual = newUsual(engine.Model().Schema, func(name string) int { return slices.Index(names, name) }, func(name string) bool { return slices.Contains(free, name) })
	g.restrained = g.usual != nil && g.usual.given < len(g.usual.places)
	if free != nil {
		g.notes = append(g.notes, fmt.Sprintf("with no range of their own, these vary as they did in training: %s. To hold one still, give it a range of one value", dataset.List(free, 10)))
	}
	if held != nil {
		g.notes = append(g.notes, "with no range of their own, these are held at one value: "+dataset.List(held, 10))
	}
	return g, nil
}

// chooseGrid gives a number round values, some hundreds of them, unless it has a step or is only ever 0 or 1.
func (a *axis) chooseGrid(schema *dataset.Schema) {
	binary := slices.ContainsFunc(schema.Columns, func(c dataset.Column) bool { return c.Name == a.name && c.Binary })
	switch {
	case !a.isNumber:
		a.high, a.step = float64(len(a.labels)-1), 1
	case a.step > 0:
		a.origin = a.low
		a.high = min(decimal(a.low+a.step*math.Floor((a.high-a.low)/a.step+1e-9)), a.high)
	case binary && a.low == 0 && a.high == 1:
		a.step = 1
	default:
		a.step, a.loose = math.Pow(10, math.Floor(math.Log10(max((a.high-a.low)/100, 1e-100)))), true
	}
}

// decimal removes the error of arithmetic on decimals, so that 0.1 + 0.2 is written 0.3.
func decimal(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 13, 64), 64)
	return rounded + 0 // and −0 is 0
}

func (a *axis) clamp(x float64) float64 { return min(max(x, a.low), a.high) }

func (a *axis) snap(x float64) float64 {
	return a.clamp(decimal(a.origin + a.step*math.Round((x-a.origin)/a.step)))
}

// random reaches a little past the ends, so that they get their share.
func (a *axis) random(rng *rand.Rand) float64 {
	margin := max(a.step/2, (a.high-a.low)/50)
	return a.clamp(a.low - margin + rng.Float64()*(a.high-a.low+2*margin))
}

func (g *region) random(rng *rand.Rand) []float64 {
	point := make([]float64, len(g.axes))
	for i := range point {
		point[i] = g.axes[i].random(rng)
	}
	return point
}

// near moves a point by about a share of each range, and now and then gives it any other label.
func (g *region) near(point []float64, share float64, rng *rand.Rand) []float64 {
	point = slices.Clone(point)
	for i := range point {
		if a := &g.axes[i]; rng.Float64() < share/2 {
			point[i] = a.random(rng)
		} else if a.isNumber {
			point[i] = a.clamp(point[i] + share*(a.high-a.low)*rng.NormFloat64())
		}
	}
	return point
}

// settle moves a point to a nearby one on the grid that keeps every limit, and reports whether it found one.
func (g *region) settle(point []float64, rng *rand.Rand) bool {
	if g.restrained {
		g.usual.pull(point)
		for i := range point {
			point[i] = g.axes[i].clamp(point[i])
		}
	}
	return g.keep(point, rng) && (!g.restrained || g.usual.suits(point))
}

func (g *region) keep(point []float64, rng *rand.Rand) bool {
	g.project(point)
	for i := range point {
		point[i] = g.axes[i].snap(point[i])
	}
	for range 8 * len(g.rules) {
		broken := slices.IndexFunc(g.rules, func(r rule) bool { return !r.keptBy(point) })
		if broken < 0 {
			return true
		}
		g.mend(point, g.rules[broken], rng)
	}
	return len(g.rules) == 0
}

// keptBy allows an inequality no rounding at all, since whoever checks it will not.
func (r rule) keptBy(point []float64) bool {
	value, _ := r.at(point)
	return r.holds(point) && (r.equal || value <= 0)
}

// project steps onto each broken rule in turn, with each axis in units of its range (Agmon 1954).
func (g *region) project(point []float64) {
	const mostSweeps, near = 200, 1e-4
	for range mostSweeps {
		var longest float64
		for _, r := range g.rules {
			excess, _ := r.at(point)
			if excess <= 0 && !r.equal {
				continue
			}
			direction, length := make([]float64, len(point)), 0.0
			for i, a := range g.axes {
				if push := excess * r.sum[i]; push > 0 && point[i] > a.low || push < 0 && point[i] < a.high {
					direction[i] = r.sum[i] * (a.high - a.low) * (a.high - a.low)
					length += direction[i] * r.sum[i]
				}
			}
			if length > 0 {
				floats.AddScaled(point, -excess/length, direction)
				longest = max(longest, math.Abs(excess)/math.Sqrt(length))
			}
			for i := range point {
				point[i] = g.axes[i].clamp(point[i])
			}
		}
		if longest < near {
			return
		}
	}
}

// mend makes up, with one column, for what rounding did to a rule.
func (g *region) mend(point []float64, r rule, rng *rand.Rand) {
	excess, _ := r.at(point)
	for _, i := range rng.Perm(len(point)) {
		if r.sum[i] == 0 {
			continue
		}
		a, wanted, before := &g.axes[i], point[i]-excess/r.sum[i], point[i]
		switch point[i] = a.snap(wanted); {
		case r.keptBy(point):
		case r.equal && a.loose:
			point[i] = a.clamp(decimal(wanted))
		case !r.equal:
			point[i] = a.snap(point[i] - math.Copysign(a.step, r.sum[i]))
		}
		if point[i] != before {
			return
		}
	}
}

// whyEmpty names a rule that the ranges alone rule out, if there is one.
func (g *region) whyEmpty() error {
	for _, r := range g.rules {
		least, most := r.constant(), r.constant()
		for i, a := range g.axes {
			least, most = least+min(r.sum[i]*a.low, r.sum[i]*a.high), most+max(r.sum[i]*a.low, r.sum[i]*a.high)
		}
		if least > 0 || r.equal && most < 0 {
			return fault.Input("{where} %s cannot hold within the ranges, which are training's for a column with no {range}: loosen it, or widen one", cell.Quote(r.text))
		}
	}
	return fault.Input("found no setting that keeps every {range} and {where} at once: loosen one")
}

// values names a point's numbers and labels.
func (g *region) values(point []float64) map[string]any {
	values := make(map[string]any, len(point))
	for i, a := range g.axes {
		if values[a.name] = point[i]; !a.isNumber {
			values[a.name] = a.labels[int(point[i])]
		}
	}
	return values
}

// distinct drops repeated points.
func distinct(points [][]float64) [][]float64 {
	seen := map[string]bool{}
	return slices.DeleteFunc(points, func(point []float64) bool {
		key := string(predict.AppendNumbers(nil, point...))
		defer func() { seen[key] = true }()
		return seen[key]
	})
}
