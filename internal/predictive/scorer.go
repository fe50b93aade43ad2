package predictive

import "math"

const calibrationBins = 10

// Scorer scores rows one at a time. Each goroutine needs its own; merging their Tally values in a
// fixed order gives the same scores whatever the number of goroutines.
type Scorer struct {
	summarizer *Summarizer
	summary    Summary
	tally      Tally
}

// Tally holds the weighted sums behind Scores. Its zero value has no rows.
type Tally struct {
	rows                             int
	weight, logDensity               float64
	squares, crps, covered, gaussian float64 // squares are of standardised errors
	correct, brier                   float64
	overconfidence                   [calibrationBins]float64
}

// NewScorer returns a Scorer with no rows.
func NewScorer(m Mixture) *Scorer { return &Scorer{summarizer: NewSummarizer(m, nil)} }

// Add is AddExposed for a model without an exposure.
func (s *Scorer) Add(heads []float32, y, weight float64) { s.AddExposed(heads, 0, y, weight) }

// AddExposed scores one row. y is the target in its own units, or the index of the class. A y outside
// the domain of a transform leaves the LPPD undefined. A row of weight 0 is passed over.
func (s *Scorer) AddExposed(heads []float32, exposure, y, weight float64) {
	if weight == 0 {
		return
	}
	s.summarizer.SummarizeExposed(heads, exposure, y, &s.summary)
	s.tally.rows++
	s.tally.weight += weight
	s.tally.logDensity += weight * s.summary.LogDensity
	if s.summarizer.mixture.Classes > 0 {
		s.addClass(y, weight)
	} else {
		s.addValue(y, weight)
	}
}

func (s *Scorer) addValue(y, weight float64) {
	m, row, t := s.summarizer.mixture, &s.summary, &s.tally
	miss, sd := (y-row.Mean)/m.Target.SD, row.SD/m.Target.SD
	t.squares += weight * miss * miss
	t.gaussian += weight * (math.Log(2*math.Pi)/2 + math.Log(sd) + (miss/sd)*(miss/sd)/2)
	t.covered += weight * row.ChanceOfPIT(0.05, 0.95)
	if m.HasMoments() && !math.IsNaN(row.LogDensity) {
		t.crps += weight * s.summarizer.curve.CRPS(y)
	} else {
		t.crps = math.NaN() // the integral diverges with the mean
	}
}

func (s *Scorer) addClass(y, weight float64) {
	row, t := &s.summary, &s.tally
	for class, p := range row.Probabilities {
		if float64(class) == y {
			p--
		}
		t.brier += weight * p * p
	}
	confidence := row.Probabilities[row.Label]
	bin := min(int(confidence*calibrationBins), calibrationBins-1)
	t.overconfidence[bin] += weight * confidence
	if float64(row.Label) == y {
		t.correct += weight
		t.overconfidence[bin] -= weight
	}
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
	t.rows += other.rows
	t.weight += other.weight
	t.logDensity += other.logDensity
	t.squares += other.squares
	t.crps += other.crps
	t.covered += other.covered
	t.gaussian += other.gaussian
	t.correct += other.correct
	t.brier += other.brier
	for bin, sum := range other.overconfidence {
		t.overconfidence[bin] += sum
	}
}

// Scores turns the sums of rows scored under m into means.
func (t *Tally) Scores(m Mixture) Scores {
	mean := func(sum float64) float64 {
		if v := sum / t.weight; finite(v) {
			return v
		}
		return math.NaN()
	}
	s := NoScores(m.Classes > 0)
	s.Rows, s.LPPD = t.rows, mean(t.logDensity)
	if s.Classification {
		var gaps float64
		for _, sum := range t.overconfidence {
			gaps += math.Abs(sum)
		}
		s.Accuracy, s.Brier, s.ECE = mean(t.correct), mean(t.brier), mean(gaps)
		return s
	}
	s.LPPDStandardized = s.LPPD + math.Log(m.Target.SD)
	s.RMSEStandardized = math.Sqrt(mean(t.squares))
	s.RMSE = min(s.RMSEStandardized*m.Target.SD, math.MaxFloat64)
	s.CRPS, s.Coverage90, s.GaussianNLLStandardized = mean(t.crps), mean(t.covered), mean(t.gaussian)
	return s
}
