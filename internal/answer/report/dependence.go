package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model"
)

const effectDraws = 64

// effect is the partial dependence of the prediction on one column (Friedman 2001), draw by draw.
type effect struct {
	feature
	sweep
	curves []band // one for each class shown, or one for the mean
}

// band is the posterior mean, and 5% and 95% quantiles, at each value of a sweep.
type band struct{ middle, low, high []float64 }

// effectsOf predicts changed copies of some training rows, as predict would.
type effectsOf struct {
	*subject
	means   *model.Means
	draws   int
	classes []int // a regression has one, which stands for its mean
	// average is the mean prediction of the rows that the model learned from, for each of classes.
	average []float64
	// standIns are a few of those rows, and shares weight them, for each of classes, to have that same average.
	standIns []standIn
	shares   [][]float64
}

type standIn struct {
	features []float64
	outcome.Outcome
	predicted []float64
}

func (s *subject) newEffects() effectsOf {
	few := s.model.Thinned(effectDraws)
	e := effectsOf{subject: s, means: few.NewMeans(), draws: len(few.Draws), classes: []int{0}}
	if s.labels != nil {
		e.classes = s.labels.ranked
	}
	rows := s.problem.Sampled().AtMost(s.affordable(e.draws, 512, 2*mostShownRows))
	predicted := e.predict(rows)
	e.chooseStandIns()
	for shown := range e.classes {
		e.average = append(e.average, stat.Mean(column(predicted, shown), rows.Weight))
		own := mapped(e.standIns, func(row standIn) float64 { return row.predicted[shown] })
		e.shares = append(e.shares, tilted(own, mapped(e.standIns, func(row standIn) float64 { return row.Weight }), e.average[shown]))
	}
	return e
}

// predict has each row's mean over the draws, for each of classes.
func (e effectsOf) predict(rows model.Rows) (predicted [][]float64) {
	e.means.Each(rows, func(_ int, values []float64) {
		predicted = append(predicted, mapped(e.classes, func(class int) float64 { return stat.Mean(values[class*e.draws:][:e.draws], nil) }))
	})
	return predicted
}

// chooseStandIns spreads them evenly from the lowest prediction to the highest.
func (e *effectsOf) chooseStandIns() {
	examples, training := e.examples(), e.problem.Rows.Training()
	rows := training.Pick(pick.Spread(training.Len(), len(examples)))
	for i, predicted := range e.predict(rows) {
		e.standIns = append(e.standIns, standIn{examples[i], rows.At(i), predicted})
	}
	slices.SortStableFunc(e.standIns, func(a, b standIn) int { return cmp.Compare(a.predicted[0], b.predicted[0]) })
	e.standIns = spread(e.standIns, e.affordable(mostEffects*gridPoints*e.draws, 16, 128))
}

// tilted has the shares nearest to the weights with which the values have some mean (Hainmueller 2012), or come close to it.
func tilted(values, weights []float64, mean float64) []float64 {
	const steepest = 30
	lowest, span := slices.Min(values), cmp.Or(slices.Max(values)-slices.Min(values), 1)
	floor, shares := 1e-9*cmp.Or(slices.Max(weights), 1), make([]float64, len(values))
	for low, high := -1.0*steepest, 1.0*steepest; high-low > 1e-9; {
		slope := (low + high) / 2
		for i, value := range values {
			shares[i] = max(weights[i], floor) * math.Exp(slope*(value-lowest)/span)
		}
		floats.Scale(1/floats.Sum(shares), shares)
		switch gap := floats.Dot(shares, values) - mean; {
		case gap < 0:
			low = slope
		case gap > 0:
			high = slope
		default:
			return shares
		}
	}
	return shares
}

// trace fills in an effect's sweep and curves.
func (e effectsOf) trace(f *effect) {
	f.sweep, f.curves = e.newSweep(f.feature), make([]band, len(e.classes))
	var rows model.Rows
	features, x := slices.Clone(e.standIns[0].features), make([]float32, e.spec.Inputs)
	for _, value := range f.values {
		rows.Clear()
		for _, row := range e.standIns {
			copy(features, row.features)
			f.set(value, features)
			e.problem.Inputs.Apply(features, x)
			rows.Append(x, outcome.Unknown(row.Conditions))
		}
		byDraw := mapped(e.classes, func(int) []float64 { return make([]float64, e.draws) })
		e.means.Each(rows, func(row int, values []float64) {
			for shown, class := range e.classes {
				floats.AddScaled(byDraw[shown], e.shares[shown][row], values[class*e.draws:][:e.draws])
			}
		})
		for shown, b := range f.curves {
			draws := byDraw[shown]
			f.curves[shown] = band{append(b.middle, stat.Mean(draws, nil)), append(b.low, quantile(draws, 0.05)), append(b.high, quantile(draws, 0.95))}
		}
	}
}
