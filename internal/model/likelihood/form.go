package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

type expr = formula.Expr

// A form states a regression's distribution as formulas. Its gradient, its vector code, its
// predictions and its ONNX fragment are all derived from them.
type form interface {
	traits() traits
	// parameters bounds the network's outputs and puts them in the form's own terms.
	// offset moves the first location after its bounds. Under a log link it is a logarithm, and includes that of the relative exposure.
	parameters(outputs []expr, offset expr) []expr
	// possible reports whether the distribution can produce y.
	possible(y float64) bool
	// observe fills columns, which start as zeros, for a possible y. It returns the term that logDensity leaves out.
	observe(y float64, columns []float64) float64
	// logDensity, plus that term, is the log density or log probability in the target's units.
	// It must be finite for columns of zeros too, which pad a tile.
	logDensity(parameters, columns []expr) expr
	// moments are those of (y − traits.origin)/Settings.Target.Scale.
	moments(parameters []expr) (mean, variance expr)
	simulate(parameters []float64, rng *rand.Rand) float64
	newCurve(draws int) curve
}

// A rowForm reads more of an outcome than its target. observeRow is observe for the rows that are fitted.
type rowForm interface {
	observeRow(o outcome.Outcome, columns []float64) float64
}

func observeRow(f form, o outcome.Outcome, columns []float64) float64 {
	if whole, ok := f.(rowForm); ok {
		return whole.observeRow(o, columns)
	}
	return f.observe(o.Y, columns)
}

type traits struct {
	outputs []Output
	columns int
	origin  float64
	// discrete says that every value has a probability.
	discrete bool
}

// curve is the distribution function of a weighted sum of draws.
type curve interface {
	predictive.Curve
	// load takes a column of values, one for each draw, for each parameter.
	load(weights []float64, parameters [][]float32)
}

// derived is the Family of a form. Its heads are the standardised mean and sd at the usual exposure, and then
// the description of a row. With an exposure, which a network does not see, they are the outputs instead, and any offset.
type derived struct {
	Settings
	form form
	traits
}

// The columns of a tile, after the standardised target. The form's own follow them.
const (
	weightColumn = 1 + iota
	possibleColumn
	constantColumn
	exposureColumn
	ownColumns
)

// outsideScore is the log density, on the network's scale, of a value that a form cannot produce.
var outsideScore = math.Log(predictive.LeastProbability)

// derive makes a Family of a form, with the heaps that the settings list.
func derive(s Settings, f form) Family {
	if len(s.Heaps) > 0 {
		f = heaped{s, f}
	}
	return derived{s, f, f.traits()}
}

func (d derived) Outputs() []Output { return d.outputs }
func (d derived) Columns() int      { return ownColumns - 1 + d.columns }
func (d derived) HasAtoms() bool    { return d.discrete || len(d.Heaps) > 0 }
func (derived) Constant() float64   { return 0 }

func (d derived) Heads() int {
	return len(d.heads(formula.Inputs(0, len(d.outputs)), formula.Constant(0)))
}

// description lists a row's mean and variance, as the form's moments give them, and then its parameters.
func (d derived) description(outputs []expr, offset, logExposure expr) []expr {
	parameters := d.exposed(outputs, offset, logExposure)
	mean, variance := d.form.moments(parameters)
	return append([]expr{mean, variance}, parameters...)
}

func (d derived) heads(outputs []expr, offset expr) []expr {
	description := d.description(outputs, offset, formula.Constant(0))
	heads := []expr{description[0].Plus(d.Target.Standardize(d.origin)), description[1].Sqrt()}
	switch {
	case d.Exposure == 0:
		return append(heads, description...)
	case d.Open:
		return append(append(heads, outputs...), offset)
	}
	return append(heads, outputs...)
}

// LogJacobian takes a probability as spread over the step between values, so that on the network's
// scale every family gives a density, which compares roughly with the linear baseline's.
func (d derived) LogJacobian(y float64) float64 {
	if _, heap := findLevel(d.Heaps, y); heap || d.discrete {
		return math.Log(max(d.Resolution, d.Grid.Step, finestCell*d.Target.Scale) / d.Target.Scale)
	}
	return -math.Log(d.Target.Scale)
}

// relative is an exposure as a multiple of the usual one.
func (d derived) relative(exposure float64) float64 {
	if d.Exposure == 0 || exposure == 0 {
		return 1
	}
	return min(max(exposure/d.Exposure, 1/exposureRange), exposureRange)
}

func (d derived) Observe(o outcome.Outcomes) []float32 {
	packed, own := make([]float32, 0, o.Len()*d.Columns()), make([]float64, d.columns)
	for row, value := range o.Y {
		relative, possible, constant := d.relative(o.At(row).Exposure), 0.0, outsideScore
		if clear(own); d.form.possible(value) {
			possible, constant = 1, observeRow(d.form, o.At(row), own)-d.LogJacobian(value)
		}
		packed = append(packed, float32(d.Target.Standardize(value/relative)), float32(possible), float32(constant), float32(math.Log(relative)))
		for _, column := range own {
			packed = append(packed, float32(column))
		}
	}
	return packed
}

func (d derived) Moments(outputs []expr, exposure expr) Moments {
	return d.movedMoments(outputs, exposure, formula.Constant(0))
}

func (d derived) movedMoments(outputs []expr, exposure, offset expr) Moments {
	logExposure := formula.Constant(0)
	if d.Exposure > 0 {
		logExposure = exposure.Times(1/d.Exposure).Clamp(1/exposureRange, exposureRange).Log()
	}
	parameters, m := d.exposed(outputs, offset, logExposure), Moments{Origin: d.origin, Unit: d.Target.Scale}
	m.Mean, m.Variance = d.form.moments(parameters)
	if f, ok := d.form.(lifetimeForm); ok {
		m.Above = func(time expr) expr { return f.above(parameters, time) }
	}
	return m
}

func (d derived) Operations() int { return d.compileScore().Operations() }

// compileScore gives the derivatives by the outputs and then the score, from the outputs and a tile's columns.
func (d derived) compileScore() *formula.Program {
	n, width := len(d.outputs), ownColumns+d.columns
	outputs, columns := formula.Inputs(0, n), formula.Inputs(n, width)
	logExposure := formula.Constant(0)
	if d.Exposure > 0 {
		logExposure = columns[exposureColumn]
	}
	logp := d.form.logDensity(d.exposed(outputs, formula.Constant(0), logExposure), columns[ownColumns:])
	logp = logp.Mul(columns[possibleColumn]).Add(columns[constantColumn])
	return formula.Compile(n+width, append(formula.Gradient(logp, columns[weightColumn], outputs), logp)...)
}

func (d derived) NewTile() Tile {
	n, width := len(d.outputs), ownColumns+d.columns
	outputs, score := formula.Inputs(0, n), d.compileScore()
	heads := formula.Compile(n, d.heads(outputs, formula.Constant(0))...)
	return &formulaTile{n, width, score.Fast(kernel.TileRows), heads.Fast(kernel.TileRows), kernel.Aligned(d.Heads() * kernel.TileRows)}
}

type formulaTile struct {
	outputs, columns int
	score, heads     *formula.Machine[float32]
	predicted        []float32
}

func column(tile []float32, i, rows int) []float32 { return tile[i*kernel.TileRows:][:rows] }

func (t *formulaTile) Score(logp, outputs, targets []float32) {
	rows := len(logp)
	for i := range t.outputs {
		copy(t.score.Input(i), column(outputs, i, rows))
	}
	for i := range t.columns {
		copy(t.score.Input(t.outputs+i), column(targets, i, rows))
	}
	t.score.Run(rows)
	for i := range t.outputs {
		copy(column(outputs, i, rows), t.score.Result(i))
	}
	copy(logp, t.score.Result(t.outputs))
}

func (t *formulaTile) Heads(outputs []float32, rows int) []float32 {
	for i := range t.outputs {
		copy(t.heads.Input(i), column(outputs, i, rows))
	}
	t.heads.Run(rows)
	for i := range len(t.predicted) / kernel.TileRows {
		copy(column(t.predicted, i, rows), t.heads.Result(i))
	}
	return t.predicted
}
