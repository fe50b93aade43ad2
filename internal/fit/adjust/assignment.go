package adjust

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/treatment"
)

const (
	// mostAssignmentRows are enough to find who tends to be treated.
	mostAssignmentRows = 10_000
	// Of the main terms, mostBent may bend and mostPaired may be multiplied.
	mostBent, mostPaired = 48, 12
	// mostStepped may step at any of stepParts, since a rule of who is eligible can lie anywhere.
	mostStepped, stepParts = 6, 24
	mostSteps              = 24
	// rowsPerTerm are needed for each term of a regression, and for a level to be one.
	rowsPerTerm = 10
	// slopePrecision is that of a normal prior on each logistic slope, which keeps it finite where a column decides the treatment.
	slopePrecision = 0.05
)

// A mainTerm is one input as it stands, or one level of a category.
type mainTerm struct {
	treatment.Term
	binary bool
	// association is its largest correlation, or its square's, with a part of the treatment.
	association float64
}

// newTerm scales a product over some rows, and returns its values there, or nil if it does not vary.
func newTerm(rows model.Rows, factors ...treatment.Factor) (treatment.Term, []float64) {
	term := treatment.Term{Factors: factors}
	values := column(rows, term.Product)
	if term.Centre, term.Scale = stat.PopMeanStdDev(values, rows.Weight); !(term.Scale > 1e-6*math.Abs(term.Centre)) || math.IsInf(term.Scale, 0) {
		return term, nil
	}
	return term, column(rows, term.Of)
}

func column(rows model.Rows, of func(row []float32) float64) []float64 {
	values := make([]float64, rows.Len())
	for row := range values {
		values[row] = of(rows.Row(row))
	}
	return values
}

// mainTerms has those that go most with the targets first. It passes over the inputs of the treatment itself.
func mainTerms(m *model.Model, own []int, rows model.Rows, targets [][]float64) (terms []mainTerm) {
	add := func(factor treatment.Factor) {
		term, values := newTerm(rows, factor)
		if values == nil {
			return
		}
		low, high, squares := floats.Min(values), floats.Max(values), floats.MulTo(make([]float64, len(values)), values, values)
		main := mainTerm{Term: term, binary: !slices.ContainsFunc(values, func(x float64) bool { return x > low && x < high })}
		for _, target := range targets {
			for _, shaped := range [][]float64{values, squares} {
				if r := math.Abs(stat.Correlation(shaped, target, rows.Weight)); r > main.association {
					main.association = r
				}
			}
		}
		terms = append(terms, main)
	}
	for place, in := range m.Inputs {
		switch {
		case slices.Contains(own, place):
		case in.Plain() || in.Terms != nil || in.Order != 0:
			straight := treatment.Factor{Input: place, Shape: treatment.Straight}
			straight.At = float32(stat.Mean(column(rows, straight.Of), nil))
			add(straight)
		case in.Levels > 0:
			for _, level := range commonLevels(rows, place, in.Entries()) {
				add(treatment.Factor{Input: place, Shape: treatment.Level, At: float32(level)})
			}
		}
	}
	slices.SortStableFunc(terms, func(a, b mainTerm) int { return cmp.Compare(b.association, a.association) })
	return terms
}

// commonLevels leaves out one of two levels, since the other says it all.
func commonLevels(rows model.Rows, place, entries int) (levels []int) {
	counts := make([]int, entries)
	for row := range rows.Len() {
		counts[int(rows.Row(row)[place])]++
	}
	for level, count := range counts {
		if count >= rowsPerTerm {
			levels = append(levels, level)
		}
	}
	if len(levels) == 2 && counts[levels[0]]+counts[levels[1]] == rows.Len() {
		return levels[1:]
	}
	return levels
}

// A candidate's score statistic must pass its hurdle for it to join a regression.
type candidate struct {
	treatment.Term
	values []float64
	hurdle float64
}

// candidates are the main terms, their squares, hinges and steps, and their products.
func candidates(mains []mainTerm, rows model.Rows) (all []candidate) {
	const mainHurdle, subtleHurdle = 6, 11 // chances of about 1 in 70 and 1 in 1,000
	add := func(hurdle float64, factors ...treatment.Factor) {
		if term, values := newTerm(rows, factors...); values != nil {
			all = append(all, candidate{term, values, hurdle})
		}
	}
	for i, main := range mains[:min(len(mains), mostBent)] {
		factor := main.Factors[0]
		add(mainHurdle, factor)
		for _, other := range mains[:i] {
			if i < mostPaired {
				add(subtleHurdle, factor, other.Factors[0])
			}
		}
		if main.binary {
			continue
		}
		add(subtleHurdle, factor, factor)
		sorted := column(rows, func(row []float32) float64 { return float64(row[factor.Input]) })
		slices.Sort(sorted)
		for part := 1; part < stepParts; part++ {
			at, quartile := float32(sorted[part*len(sorted)/stepParts]), part%(stepParts/4) == 0
			if quartile {
				add(subtleHurdle, treatment.Factor{Input: factor.Input, Shape: treatment.Hinge, At: at})
			}
			if quartile || i < mostStepped {
				add(subtleHurdle, treatment.Factor{Input: factor.Input, Shape: treatment.Step, At: at})
			}
		}
	}
	return all
}

// stepwise is a linear or logistic regression that takes in candidates one at a time, by Rao's score test.
type stepwise struct {
	target, weight []float64
	logistic       bool
	columns        [][]float64
	treatment.Regression
	// residual and variance are each row's, times its weight.
	residual, variance []float64
}

// regress takes each row for 1/repeats of one, since rows that were treated together are no separate evidence.
func regress(target []float64, logistic bool, rows model.Rows, from []candidate, repeats float64) treatment.Regression {
	n := len(target)
	s := stepwise{target: target, weight: make([]float64, n), logistic: logistic, residual: make([]float64, n), variance: make([]float64, n)}
	for row := range s.weight {
		s.weight[row] = rows.At(row).Weight / repeats
	}
	s.add(slices.Repeat([]float64{1}, n))
	apart := make([][]float64, len(from)) // what the chosen terms leave of each candidate
	for i, c := range from {
		apart[i] = slices.Clone(c.values)
		floats.AddConst(-stat.Mean(c.values, nil), apart[i])
	}
	for range min(mostSteps, int(float64(n)/repeats)/rowsPerTerm+1) {
		best, most := -1, 0.0
		for i, values := range apart {
			var score, information, length float64
			for row, x := range values {
				score, information, length = score+x*s.residual[row], information+x*x*s.variance[row], length+x*x
			}
			if excess := score*score/information - from[i].hurdle; length > 1e-6*float64(n) && excess > most {
				best, most = i, excess
			}
		}
		if best < 0 {
			break
		}
		s.Terms = append(s.Terms, from[best].Term)
		s.add(from[best].values)
		unit := floats.ScaleTo(make([]float64, n), 1/floats.Norm(apart[best], 2), apart[best])
		for _, values := range apart {
			floats.AddScaled(values, -floats.Dot(values, unit), unit)
		}
	}
	return s.Regression
}

// add refits by Newton's method, in steps short enough not to overshoot on a logistic's flat ends.
func (s *stepwise) add(values []float64) {
	const mostIterations, longestStep, settled = 40, 1.5, 1e-4
	s.columns, s.Slopes = append(s.columns, values), append(s.Slopes, 0)
	size, scaled := len(s.columns), make([]float64, len(values))
	information, score := mat.NewSymDense(size, nil), mat.NewVecDense(size, nil)
	for range mostIterations {
		s.measure()
		for i, a := range s.columns {
			floats.MulTo(scaled, a, s.variance)
			for j, b := range s.columns[:i+1] {
				information.SetSym(i, j, floats.Dot(scaled, b))
			}
			information.SetSym(i, i, information.At(i, i)+slopePrecision)
			score.SetVec(i, floats.Dot(a, s.residual)-slopePrecision*s.Slopes[i])
		}
		var step mat.VecDense
		if step.SolveVec(information, score) != nil {
			break
		}
		length := mat.Norm(&step, math.Inf(1))
		if floats.AddScaled(s.Slopes, min(longestStep/length, 1), step.RawVector().Data); length < settled {
			break
		}
	}
	if s.measure(); !s.logistic {
		var squares float64
		for row, r := range s.residual {
			squares += r * r / s.weight[row]
		}
		floats.Scale(max(squares/floats.Sum(s.weight), 1e-6), s.variance)
	}
}

func (s *stepwise) measure() {
	clear(s.residual)
	for i, values := range s.columns {
		floats.AddScaled(s.residual, s.Slopes[i], values)
	}
	for row, mean := range s.residual {
		if s.variance[row] = s.weight[row]; s.logistic {
			mean = treatment.Logistic(mean)
			s.variance[row] *= mean * (1 - mean)
		}
		s.residual[row] = s.weight[row] * (s.target[row] - mean)
	}
}
