package predictive

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/integrate/quad"
)

const (
	panelNodes = 8
	// A panel spans at most panelWidths widths of any peak near it, or half the way to one that is further off.
	panelWidths = 2.5
	// A tail ends at a panel with less probability than negligibleMass, or where float64 does.
	negligibleMass = 1e-11
	farthestLog    = 700
	// exactCounts are summed one by one. Beyond them a sum is taken as an integral, which is off by under 1e-3.
	exactCounts = 32
)

// The Gauss–Legendre rule on [−1, 1].
var panelAt, panelWeight = func() (at, weight [panelNodes]float64) {
	quad.Legendre{}.FixedLocations(at[:], weight[:], -1, 1)
	return at, weight
}()

// Panels is the Curve of a count or a positive amount that is known only by its density, such as a mean
// of hundreds of gamma distributions. It holds the density of t = ln(y + shift) as polynomials on adjacent
// panels, so that all quantiles and the CRPS together cost about a hundred evaluations.
// A count's probability is spread over what rounds to it.
type Panels struct {
	// Counts makes Density the probability of a count. It is also asked about values between large counts.
	Counts bool
	// Density returns y times the density of an amount, which stays finite near 0.
	Density func(y float64) float64

	peaks  []peak
	panels []densityPanel
	total  float64
}

// peak says where one draw's density changes fastest, and over what width of t.
type peak struct{ centre, width float64 }

type densityPanel struct {
	low, high float64
	before    float64 // the probability of the panels below
	// series holds the coefficients of Legendre polynomials, scaled so that the first is the panel's probability.
	series [panelNodes]float64
}

func (p *Panels) shift() float64 {
	if p.Counts {
		return 1
	}
	return 0
}

// Build tabulates Density, a mixture whose parts have these means and variances, in this unit.
func (p *Panels) Build(means, variances []float64, unit float64) {
	const narrowest, widest = 1e-7, 0.7
	p.peaks, p.panels = p.peaks[:0], p.panels[:0]
	centres := interval{math.Inf(1), math.Inf(-1)}
	for i, mean := range means {
		// A skewed density falls off at its size-biased mean, over about one unit of t.
		centre := clamp(math.Log(unit*(mean+variances[i]/mean)+p.shift()), -farthestLog, farthestLog)
		p.peaks = append(p.peaks, peak{centre, clamp(math.Sqrt(variances[i])/mean, narrowest, widest)})
		centres = centres.including(centre)
	}
	edge := -float64(farthestLog)
	if p.Counts {
		edge = math.Log(exactCounts + 0.5)
	}
	start := max(centres.low, edge)
	reached := p.march(start, edge, start)
	for k := exactCounts - 1.0; p.Counts && reached == edge && k >= 0; k-- {
		p.panels = append(p.panels, densityPanel{low: math.Log(k + 0.5), high: math.Log(k + 1.5), series: [panelNodes]float64{p.Density(k)}})
	}
	slices.Reverse(p.panels)
	p.march(start, farthestLog+1, centres.high)
	p.total = 0
	for i := range p.panels {
		p.panels[i].before = p.total
		p.total += p.panels[i].series[0]
	}
	p.total = max(p.total, math.SmallestNonzeroFloat64)
}

// march adds panels from t towards limit, until it is past the last peak and they hold nothing. It returns where it stopped.
func (p *Panels) march(t, limit, lastPeak float64) float64 {
	for t != limit {
		width := math.Inf(1)
		for _, peak := range p.peaks {
			if w := max(panelWidths*peak.width, math.Abs(t-peak.centre)/2); w < width {
				width = w
			}
		}
		next := clamp(limit, t-width, t+width)
		panel := p.panel(min(t, next), max(t, next))
		p.panels = append(p.panels, panel)
		if (t-lastPeak)*(next-t) > 0 && panel.series[0] < negligibleMass {
			return next
		}
		t = next
	}
	return t
}

func (p *Panels) panel(low, high float64) densityPanel {
	panel := densityPanel{low: low, high: high}
	for i, x := range panelAt {
		y := math.Exp(low + (x+1)/2*(high-low))
		mass := p.Density(y-p.shift()) * panelWeight[i] * (high - low) / 2
		if p.Counts {
			mass *= y
		}
		polynomials := legendre(x)
		for n := range panel.series {
			panel.series[n] += mass * polynomials[n]
		}
	}
	return panel
}

func legendre(x float64) (p [panelNodes + 1]float64) {
	p[0], p[1] = 1, x
	for n := 1; n < panelNodes; n++ {
		p[n+1] = (float64(2*n+1)*x*p[n] - float64(n)*p[n-1]) * (1 / float64(n+1))
	}
	return p
}

// upTo integrates the series, by (2n + 1)·Pₙ = (Pₙ₊₁ − Pₙ₋₁)′.
func (p *densityPanel) upTo(t float64) float64 {
	x := clamp(2*(t-p.low)/(p.high-p.low)-1, -1, 1)
	polynomials := legendre(x)
	sum := p.series[0] * (x + 1)
	for n := 1; n < panelNodes; n++ {
		sum += p.series[n] * (polynomials[n+1] - polynomials[n-1])
	}
	return p.before + clamp(sum/2, 0, p.series[0])
}

func (p *Panels) first(passes func(*densityPanel) bool) *densityPanel {
	return &p.panels[sort.Search(len(p.panels)-1, func(i int) bool { return passes(&p.panels[i]) })]
}

// CDF implements Curve.
func (p *Panels) CDF(y float64) (below, atMost float64) {
	t := math.Log(max(y+p.shift(), 0))
	below = p.first(func(panel *densityPanel) bool { return panel.high >= t }).upTo(t) / p.total
	return below, below
}

// Quantile implements Curve.
func (p *Panels) Quantile(level float64) float64 {
	mass := level * p.total
	panel := p.first(func(panel *densityPanel) bool { return panel.before+panel.series[0] >= mass })
	low, high := panel.low, panel.high
	for range 28 {
		if middle := (low + high) / 2; panel.upTo(middle) < mass {
			low = middle
		} else {
			high = middle
		}
	}
	return saturate(math.Exp((low+high)/2) - p.shift())
}

// CRPS implements Curve.
func (p *Panels) CRPS(y float64) float64 {
	y += p.shift()
	sum := max(math.Exp(p.panels[0].low)-y, 0) + max(y-math.Exp(p.panels[len(p.panels)-1].high), 0)
	t := math.Log(max(y, 0))
	for i := range p.panels {
		panel := &p.panels[i]
		split := clamp(t, panel.low, panel.high)
		sum += p.squaredGap(panel, panel.low, split, 0) + p.squaredGap(panel, split, panel.high, 1)
	}
	return saturate(sum)
}

// squaredGap integrates (CDF − step)² over the target's units.
func (p *Panels) squaredGap(panel *densityPanel, from, to, step float64) (sum float64) {
	for i := 0; i < panelNodes && to > from; i++ {
		t := from + (panelAt[i]+1)/2*(to-from)
		gap := panel.upTo(t)/p.total - step
		sum += panelWeight[i] * (to - from) / 2 * gap * gap * math.Exp(t)
	}
	return sum
}
