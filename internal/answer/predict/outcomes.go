package predict

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// The limits on what one row is asked for.
const (
	MostAbove    = 999
	MostOutcomes = 100_000
)

// OutcomePrefix starts the name of each simulated outcome.
const OutcomePrefix = "outcome_"

// thousands matches a list in which a comma can only have been meant to separate thousands.
var thousands = regexp.MustCompile(`\d,0\d\d\b`)

// ParseAbove reads a list such as "0,250000".
func ParseAbove(list string) (values []float64, err error) {
	if thousands.MatchString(list) {
		return nil, fault.Input("{above} %s would be read as a list: write each value without separators, such as 250000", cell.Quote(list))
	}
	for text := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == ',' }) {
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return nil, fault.Input("{above} %s is not a number: give values of the target, such as 0,250000", cell.Quote(text))
		}
		values = append(values, value)
	}
	return values, nil
}

func (l *Layout) addAbove(values []float64) error {
	switch {
	case len(values) > 0 && len(l.Classes) > 0:
		return fault.Input("{above} is for a model of a number, and this is a classifier: its probabilities are the columns p_<class>")
	case len(values) > MostAbove:
		return fault.Input("{above} has %d values: give at most %d", len(values), MostAbove)
	}
	for i, value := range values {
		switch {
		case math.IsNaN(value) || math.IsInf(value, 0):
			return fault.Input("{above} has %v: give finite values", value)
		case slices.Contains(values[:i], value):
			return fault.Input("{above} has %v twice: give it once", value)
		}
		l.Names = append(l.Names, string(AppendNumber([]byte("p_above_"), value+0, ""))) // adding 0 drops the sign of -0
	}
	l.above = values
	return nil
}

// simulation gives every row the same draw for one outcome, so that what the rows have in common does not cancel in a total.
type simulation struct {
	outcomeDraws []int
	seed         uint64
}

func (l *Layout) addOutcomes(m *model.Model, count int, seed uint64) error {
	if err := fault.InRange("simulate", count, MostOutcomes); err != nil || count == 0 {
		return err
	}
	rng := random.New(seed, "outcome draws")
	draws := m.SpacedDraws(count, rng.Float64())
	rng.Shuffle(count, func(i, j int) { draws[i], draws[j] = draws[j], draws[i] }) // or the first few would share a chain
	l.simulation = simulation{draws, seed}
	names := &l.Names
	if len(l.Classes) > 0 {
		names = &l.LabelNames
	}
	for i := range count {
		*names = append(*names, OutcomePrefix+strconv.Itoa(i+1))
	}
	return nil
}

// answer adds to a row's summary whatever else was asked for. The summarizer holds the row.
func (w *worker) answer(l *Layout, summarizer *predictive.Summarizer, row int, r *Result) {
	r.Label = l.labeller.label(&r.Summary)
	r.Above, r.Outcomes, r.OutcomeLabels = r.Above[:0], r.Outcomes[:0], r.OutcomeLabels[:0]
	for _, value := range l.above {
		r.Above = append(r.Above, summarizer.Above(value))
	}
	if len(l.outcomeDraws) == 0 {
		return
	}
	rng := w.noise(l.seed, row)
	for _, draw := range l.outcomeDraws {
		if y := summarizer.Simulate(draw, rng); len(l.Classes) == 0 {
			r.Outcomes = append(r.Outcomes, min(max(y, -math.MaxFloat64), math.MaxFloat64))
		} else {
			r.OutcomeLabels = append(r.OutcomeLabels, l.Classes[int(y)])
		}
	}
}

// noise is keyed by a row's place, so that equal rows differ, and by its inputs, so that rows sent one at a time do.
func (w *worker) noise(seed uint64, row int) *rand.Rand {
	path := []int{w.first + row, int(math.Float32bits(float32(w.batch.At(row).Exposure)))}
	for _, input := range w.batch.Row(row) {
		path = append(path, int(math.Float32bits(input)))
	}
	return random.New(seed, "outcome noise", path...)
}

// labeller gives the rarer of two classes from a threshold on. Without one, it gives the most probable class.
type labeller struct {
	threshold *float64
	rarer     int
}

func (e *Engine) newLabeller(threshold *float64) (labeller, error) {
	switch schema := e.model.Schema; {
	case threshold == nil:
		return labeller{}, nil
	case len(schema.Classes) == 0:
		return labeller{}, fault.Input("{threshold} is for two classes, and this model predicts the number %s: for the chance of passing a value, use {above}", cell.Quote(schema.Target))
	case len(schema.Classes) > 2:
		return labeller{}, fault.Input("{threshold} is for two classes, and %s has %d", cell.Quote(schema.Target), len(schema.Classes))
	case !(*threshold >= 0 && *threshold <= 1):
		return labeller{}, fault.Input("{threshold} is %v, but must be from 0 to 1: write 20%% as 0.2", *threshold)
	}
	return labeller{threshold, e.Rarer()}, nil
}

func (l labeller) label(s *predictive.Summary) int {
	switch {
	case l.threshold == nil:
		return s.Label
	case s.Probabilities[l.rarer] >= *l.threshold:
		return l.rarer
	}
	return 1 - l.rarer
}
