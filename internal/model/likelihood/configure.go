package likelihood

import (
	"cmp"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// mostCandidates bounds the cost of choosing a family.
const mostCandidates = 3

// Targets are the outcomes that a posterior will see: the training rows, and then the validation rows.
type Targets struct {
	outcome.Outcomes
	// Training counts the training rows, which alone set the Target's scaling.
	Training int
	// Classes is 0 for a regression.
	Classes int
}

// Request holds what a user can ask of a family.
type Request struct {
	// Transform is "", predictive.Log or predictive.Log1p. Noise, if positive, fixes the scale, in the units that follow it.
	Transform string
	Noise     float64
	// Unscaled leaves the target in its own units.
	Unscaled bool
	// Plain takes no notice of rounding or heaps, as in the paper. A Transform or a Noise implies it.
	Plain bool
	// Linear says that the network has no hidden layer.
	Linear bool
	// Lifetimes says that the targets are times that may have been cut short.
	Lifetimes bool
}

// Choice is a configured family.
type Choice struct {
	Name Name `json:"likelihood"`
	Settings
	// Why says, for a candidate, what makes it possible.
	Why string `json:"why,omitempty"`
}

// RowError says that a family cannot produce the target of one row.
type RowError struct {
	Row int
	error
}

func (e *RowError) Unwrap() error { return e.error }

// Configure fits a family's settings to the targets. Classes need no name.
func Configure(name Name, t Targets, request Request) (Choice, error) {
	if t.Classes > 0 {
		choice := Choice{Name: Categorical, Settings: Settings{Classes: t.Classes, Target: predictive.Target{Scale: 1, SD: 1}}}
		return choice, Validate(choice.Name, choice.Settings)
	}
	d, err := find(name)
	if err != nil {
		return Choice{}, err
	}
	return d.choice(t, request, func() *survey { return newSurvey(t, request) })
}

func (d definition) choice(t Targets, request Request, survey func() *survey) (Choice, error) {
	request.Lifetimes = t.Censored != nil
	if err := cmp.Or(d.checkRequest(request, t.Exposure != nil), d.checkRows(t), d.checkEvents(t)); err != nil {
		return Choice{}, err
	}
	training := t.Slice(0, t.Training)
	target, err := predictive.FitTarget(training.Y, training.Weight, predictive.TargetOptions{Transform: request.Transform, Robust: d.df > 0, Standardize: !request.Unscaled})
	if err != nil {
		return Choice{}, err
	}
	s := Settings{Target: target, DF: d.df}
	if d.locationScale {
		s.limitNoise(training.Y, request.Noise)
	}
	if !d.locationScale || !request.Plain && request.Transform == "" && request.Noise == 0 {
		found := survey()
		s.Exposure = found.exposure
		d.configure(found, &s)
	}
	return Choice{Name: d.name, Settings: s}, Validate(d.name, s)
}

// CheckRequest reports what a family cannot do, before any row is read.
func CheckRequest(name Name, request Request, exposure bool) error {
	d, err := find(name)
	if err != nil {
		return err
	}
	return d.checkRequest(request, exposure)
}

func (d definition) checkRequest(request Request, exposure bool) error {
	return cmp.Or(
		fault.Unless(d.configure != nil, "{likelihood} %s is for classes: drop it, or use {task classification}", d.name),
		fault.Unless(d.lifetimes || !request.Lifetimes, "{event} is for {likelihood} %s, and not for %s", listed(func(d definition) bool { return d.lifetimes }), d.name),
		fault.Unless(!d.lifetimes || request.Lifetimes, "{likelihood} %s is for lifetimes: name with {event} the column that says which were cut short", d.name),
		fault.Unless(d.locationScale || request.Transform == "" && request.Noise == 0,
			"{noise} and {transform} are for {likelihood} %s: drop them to use %s", listed(func(d definition) bool { return d.locationScale }), d.name),
		fault.Unless(d.exposure || !exposure,
			"{exposure} is for {likelihood} %s, and not for %s", listed(func(d definition) bool { return d.exposure }), d.name),
	)
}

func (d definition) checkRows(t Targets) error {
	for row, y := range t.Y {
		if d.possible != nil && !d.possible(y) && t.At(row).Weight > 0 {
			return &RowError{row, fault.Input("the target is %v, but {likelihood} %s needs %s", y, d.name, d.needs)}
		}
	}
	return nil
}

// Candidates returns the families that are worth trying on the targets, the most plausible first.
// Prefer an earlier one unless a later one scores clearly better.
func Candidates(t Targets, request Request) ([]Choice, error) {
	first := Gaussian
	if t.Exposure != nil {
		first = Hurdle
	}
	if t.Censored != nil {
		first = LogNormal
	}
	fallback, err := Configure(first, t, request)
	if err != nil || t.Classes > 0 || t.Exposure == nil && (request.Plain || request.Transform != "" || request.Noise > 0) {
		return []Choice{fallback}, err
	}
	found, ranks := newSurvey(t, request), map[Name]int{}
	var choices []Choice
	for _, d := range families {
		if d.suits == nil {
			continue
		}
		rank, why := d.suits(found)
		if rank == unsuited {
			continue
		}
		if choice, err := d.choice(t, request, func() *survey { return found }); err == nil {
			choice.leaveRoom() // whoever names grades knows them all
			choice.Why, ranks[d.name] = why, rank
			choices = append(choices, choice)
		}
	}
	slices.SortStableFunc(choices, func(a, b Choice) int { return ranks[a.Name] - ranks[b.Name] })
	// A family without limits stays on the list, in case the sample only happens to lie within the others'.
	if at := slices.IndexFunc(choices, func(c Choice) bool { return c.Name == Gaussian }); at >= mostCandidates {
		choices[mostCandidates-1] = choices[at]
	}
	return choices[:min(len(choices), mostCandidates)], nil
}

// unsuited is the rank of a family that is not worth trying.
const unsuited = -1

func ifSo(suited bool, rank int) int {
	if suited {
		return rank
	}
	return unsuited
}

// Cells cut the number line into equal intervals. The probability of the cell in which an outcome fell is a
// proper score that compares any two families, which a density and a probability do not.
type Cells struct {
	Edge  float64 `json:"edge"`
	Width float64 `json:"width"`
}

// NewCells returns cells of one step of the targets' grid or, if that is very fine, of several. The targets must vary.
// Lifetimes get the zero value: all their families give a density, or all a probability.
func NewCells(o outcome.Outcomes) Cells {
	if o.Censored != nil {
		return Cells{}
	}
	s := newSurvey(Targets{Outcomes: o}, Request{})
	width := finestCell * s.values.spread()
	if step := s.grid.Step; step > 0 {
		return Cells{s.grid.Origin - step/2, step * max(math.Round(width/step), 1)}
	}
	return Cells{-width / 2, width}
}

// Cells are those of NewCells for a number. Classes are their own cells, and get the zero value.
func (s Settings) Cells(o outcome.Outcomes) Cells {
	if s.Classes > 0 {
		return Cells{}
	}
	return NewCells(o)
}

// LogScore is the log probability of y's cell or class, for the row that a Summarizer holds.
func (c Cells) LogScore(s *predictive.Summarizer, y float64) float64 {
	if c.Width == 0 {
		return s.LogDensity(y)
	}
	return s.LogProbability(c.Around(y))
}

// Around returns the cell with low < y ≤ high.
func (c Cells) Around(y float64) (low, high float64) {
	cell := math.Ceil((y - c.Edge) / c.Width)
	return min(c.Edge+(cell-1)*c.Width, math.Nextafter(y, math.Inf(-1))), max(c.Edge+cell*c.Width, y)
}
