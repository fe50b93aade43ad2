package predictive

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/data/outcome"
)

const (
	calibrationBins = 10
	// mostRanked is the most classes that are each ranked against the rest.
	mostRanked = 20
)

// Scorer scores rows one at a time. Each goroutine needs its own; merging their Tally values in a
// fixed order gives the same scores whatever the number of goroutines.
type Scorer struct {
	summarizer *Summarizer
	row        Scored
	tally      Tally
}

// Scored is one labelled row's prediction.
type Scored struct {
	Summary
	Y, CRPS float64
	// Standardizer is the Mixture's, of Y.
	Standardizer float64
	// Point is the mean or, if there is none, the median.
	Point float64
	// Censored is the outcome's, and chances is set for a lifetime.
	Censored float64
	chances  *chances
}

// Tally holds the weighted sums behind Scores. Its zero value has no rows.
type Tally struct {
	rows                             int
	weight, logDensity, standardizer float64
	crps, covered, split, gaussian   float64
	// These are of standardised errors.
	squares, sizes, excess float64
	// centre is the mean of the standardised targets, and scatter their squares about it.
	centre, scatter float64

	correct, brier float64
	overconfidence [calibrationBins]float64
	// rankings has one for the rarer of two classes, or else one for each.
	rankings []Ranking
	// called is the weight of the rows that are labelled as the rarer of two, and found of those that are so.
	called, found float64

	lifetimes lifetimes
}

// NewScorer returns a Scorer with no rows.
func NewScorer(m Mixture) *Scorer { return &Scorer{summarizer: NewSummarizer(m, nil)} }

// Add scores one row, unless its weight is 0. A target outside the domain of a transform leaves the LPPD undefined.
func (s *Scorer) Add(heads []float32, o outcome.Outcome) {
	if o.Weight != 0 {
		s.Score(heads, o, &s.row)
		s.tally.Add(&s.summarizer.mixture, &s.row, o.Weight)
	}
}

// Score fills out, reusing its slices, and adds it to no Tally.
func (s *Scorer) Score(heads []float32, o outcome.Outcome, out *Scored) {
	s.summarizer.Summarize(heads, o, &out.Summary)
	out.Y, out.Point, out.CRPS, out.Standardizer = o.Y, out.Mean, math.NaN(), s.summarizer.mixture.Standardizer(o.Y)
	switch m := &s.summarizer.mixture; {
	case m.FollowUp.Lifetimes():
		out.Censored, out.chances = o.Censored, new(chances)
		for i := range out.chances {
			out.chances[i] = float32(s.summarizer.Above(m.FollowUp.brierTime(i)))
		}
	case !m.HasMoments(): // the CRPS's integral diverges with the mean
		out.Point = s.summarizer.curve.Quantile(0.5)
	case !math.IsNaN(out.LogDensity):
		out.CRPS = s.summarizer.curve.CRPS(o.Y)
	}
}

// OnCellsOf restates the row that was just scored on another model's terms: where that gives the target a probability,
// a density becomes the probability of the same cell. Otherwise the target's unit would decide between the two.
func (s *Scorer) OnCellsOf(other Kind, row Scored) *Scored {
	_, _, own := s.summarizer.mixture.Kind.Cell(row.Y)
	if low, high, atom := other.Cell(row.Y); atom && !own {
		row.LogDensity, row.Standardizer = s.summarizer.LogProbability(low, high), 0
	}
	return &row
}

// Add takes one row that was scored under m. Its weight must be above 0.
func (t *Tally) Add(m *Mixture, row *Scored, weight float64) {
	switch {
	case m.Classes() > 0:
		t.addClass(m, row, weight)
	case m.FollowUp.Lifetimes():
		t.lifetimes.add(row, weight)
	default:
		t.addValue(m, row, weight)
	}
	t.rows++
	t.weight += weight
	t.logDensity += weight * row.LogDensity
}

func (t *Tally) addValue(m *Mixture, row *Scored, weight float64) {
	miss, sd := (row.Y-row.Mean)/m.Target.SD, row.SD/m.Target.SD
	t.squares += weight * miss * miss
	t.excess -= weight * miss
	t.sizes += weight * math.Abs(row.Y-row.Point) / m.Target.SD
	t.gaussian += weight * (math.Log(2*math.Pi)/2 + math.Log(sd) + (miss/sd)*(miss/sd)/2)
	t.split += weight * row.ChanceOfPIT(0.05, 0.95)
	if row.AtMost >= 0.05 && row.Below < 0.95 { // from the 5% quantile to the 95%, both included
		t.covered += weight
	}
	t.standardizer += weight * row.Standardizer
	t.crps += weight * row.CRPS
	t.recentre(row.Y/m.Target.SD, weight)
}

// recentre takes in targets of some weight about another centre (Chan, Golub and LeVeque 1979), before t.weight does.
func (t *Tally) recentre(centre, weight float64) {
	if weight > 0 {
		gap, share := centre-t.centre, weight/(t.weight+weight)
		t.centre += gap * share
		t.scatter += t.weight * share * gap * gap
	}
}

func (t *Tally) addClass(m *Mixture, row *Scored, weight float64) {
	y := int(row.Y)
	for class, p := range row.Probabilities {
		if class == y {
			p--
		}
		t.brier += weight * p * p
	}
	top := floats.MaxIdx(row.Probabilities) // a threshold may have moved the label
	bin := min(int(row.Probabilities[top]*calibrationBins), calibrationBins-1)
	t.overconfidence[bin] += weight * row.Probabilities[top]
	if top == y {
		t.overconfidence[bin] -= weight
	}
	if row.Label == y {
		t.correct += weight
	}
	switch rarer := m.Rarer(); {
	case m.Classes() == 2:
		t.ranking(0).Add(row.Probabilities[rarer], weight, y == rarer)
		if row.Label == rarer {
			if t.called += weight; y == rarer {
				t.found += weight
			}
		}
	case m.Classes() <= mostRanked:
		for class, p := range row.Probabilities {
			t.ranking(class).Add(p, weight, y == class)
		}
	}
}

func (t *Tally) ranking(i int) *Ranking {
	if i == len(t.rankings) {
		t.rankings = append(t.rankings, Ranking{})
	}
	return &t.rankings[i]
}

// Take returns the sums of the rows added so far, and starts again with none.
func (s *Scorer) Take() Tally {
	t := s.tally
	s.tally = Tally{}
	return t
}

// Scores returns the scores of the rows added so far.
func (s *Scorer) Scores() Scores { return s.tally.Scores(s.summarizer.mixture) }

// Merge adds other's rows.
func (t *Tally) Merge(other Tally) {
	t.recentre(other.centre, other.weight)
	t.scatter += other.scatter
	t.rows += other.rows
	t.weight += other.weight
	t.logDensity += other.logDensity
	t.standardizer += other.standardizer
	t.squares += other.squares
	t.sizes += other.sizes
	t.excess += other.excess
	t.crps += other.crps
	t.covered += other.covered
	t.split += other.split
	t.gaussian += other.gaussian
	t.correct += other.correct
	t.brier += other.brier
	t.lifetimes.merge(other.lifetimes)
	t.called += other.called
	t.found += other.found
	for bin, sum := range other.overconfidence {
		t.overconfidence[bin] += sum
	}
	for i, ranking := range other.rankings {
		t.ranking(i).add(ranking.ranks...)
	}
}

func defined(v float64) float64 {
	if finite(v) {
		return v
	}
	return math.NaN()
}

// Scores turns the sums of rows scored under m into means.
func (t *Tally) Scores(m Mixture) Scores {
	mean := func(sum float64) float64 { return defined(sum / t.weight) }
	s := NoScores(m.Classes() > 0)
	s.Rows, s.LPPD = t.rows, mean(t.logDensity)
	if m.FollowUp.Lifetimes() {
		t.lifetimes.score(m.FollowUp, &s)
		return s
	}
	if s.Classification {
		var gaps float64
		for _, sum := range t.overconfidence {
			gaps += math.Abs(sum)
		}
		s.Accuracy, s.Brier, s.ECE = mean(t.correct), mean(t.brier), mean(gaps)
		t.rank(&s)
		return s
	}
	s.LPPDStandardized = s.LPPD + mean(t.standardizer)
	s.RMSEStandardized = math.Sqrt(mean(t.squares))
	s.RMSE = min(s.RMSEStandardized*m.Target.SD, math.MaxFloat64)
	s.MAE, s.Bias, s.R2 = defined(mean(t.sizes)*m.Target.SD), defined(mean(t.excess)*m.Target.SD), defined(1-t.squares/t.scatter)
	s.CRPS, s.Coverage90, s.GaussianNLLStandardized = mean(t.crps), mean(t.covered), mean(t.gaussian)
	s.Coverage90Split = mean(t.split)
	return s
}

// rank scores the rarer of two classes, or else averages over those classes that some rows have and some have not.
func (t *Tally) rank(s *Scores) {
	if len(t.rankings) == 1 {
		s.AUC, s.AveragePrecision, s.BaseRate = t.rankings[0].Areas()
		s.Precision, s.Recall = t.found/t.called, min(t.found/(s.BaseRate*t.weight), 1)
		return
	}
	var aucs, precisions, rates, classes float64
	for i := range t.rankings {
		if auc, precision, rate := t.rankings[i].Areas(); !math.IsNaN(auc) {
			aucs, precisions, rates, classes = aucs+auc, precisions+precision, rates+rate, classes+1
		}
	}
	s.AUC, s.AveragePrecision, s.BaseRate = aucs/classes, precisions/classes, rates/classes
}
