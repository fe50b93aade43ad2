package suggest

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/model"
)

const (
	// mostReferences stand for the pool, whose doubt is to be reduced.
	mostReferences = 256
	// leastNoise, as a share of a row's variance, keeps one label from seeming to settle everything.
	leastNoise = 1e-3
)

// learner takes the draws for a Gaussian process, and picks the label that most reduces the variance of its mean
// over the pool (Cohn, Ghahramani and Jordan 1996). That does not depend on what the label turns out to be,
// so each pick can be conditioned on before the next. Every row counts in its own predictive sds.
type learner struct {
	outputs    []*process
	references []int
	doubt      float64 // the references' variance at the start
}

// process is one output: the mean, or one class's probability.
type process struct {
	// factor has a row for each candidate and a column for each draw. The product of two rows is their covariance.
	factor *mat.Dense
	// cross holds the covariances of the candidates with the references.
	cross *mat.Dense
	noise []float64
}

func (r *Request) newLearner(ctx context.Context, rows model.Rows, threads int) (*learner, error) {
	count, draws := rows.Len(), len(r.model.Draws)
	l := &learner{references: make([]int, min(count, mostReferences))}
	for i := range l.references {
		l.references[i] = i * count / len(l.references)
	}
	for range r.outputs {
		l.outputs = append(l.outputs, &process{factor: mat.NewDense(count, draws, nil), cross: new(mat.Dense), noise: make([]float64, count)})
	}
	noiseOf, err := r.noiseVariance(ctx, rows, threads)
	if err != nil {
		return nil, err
	}
	err = r.eachRow(ctx, rows, threads, func(row, output int, values []float64) {
		p := l.outputs[output]
		mean, doubt := stat.PopMeanVariance(values, nil)
		p.noise[row] = 1
		if total := doubt + noiseOf(row, mean, doubt); total > 0 && !math.IsInf(total, 0) {
			floats.AddConst(-mean, values)
			floats.ScaleTo(p.factor.RawRowView(row), 1/math.Sqrt(total*float64(draws)), values)
			p.noise[row] = max(1-doubt/total, leastNoise)
		}
	})
	if err != nil {
		return nil, err
	}
	for _, p := range l.outputs {
		references := mat.NewDense(len(l.references), draws, nil)
		for i, row := range l.references {
			references.SetRow(i, p.factor.RawRowView(row))
			l.doubt += p.variance(row)
		}
		p.cross.Mul(p.factor, references.T())
	}
	return l, nil
}

// noiseVariance returns how to find the variance of a row's label from the mean and variance of its draws' values.
func (r *Request) noiseVariance(ctx context.Context, rows model.Rows, threads int) (func(row int, mean, doubt float64) float64, error) {
	if len(r.model.Schema.Classes) > 0 {
		return func(_ int, p, doubt float64) float64 { return max(p*(1-p)-doubt, 0) }, nil
	}
	if r.model.Mixture().HasMoments() {
		summaries, err := r.model.Summarize(ctx, rows, nil, threads)
		return func(row int, _, _ float64) float64 { return summaries[row].SDAleatoric * summaries[row].SDAleatoric }, err
	}
	summaries, err := r.model.Summarize(ctx, rows, []float64{0.159, 0.841}, threads) // a Gaussian's mean ± sd
	return func(row int, _, doubt float64) float64 {
		sd := (summaries[row].Quantiles[1] - summaries[row].Quantiles[0]) / 2
		return max(sd*sd-doubt, 0)
	}, err
}

func (p *process) variance(row int) float64 {
	return floats.Dot(p.factor.RawRowView(row), p.factor.RawRowView(row))
}

func (l *learner) gain(candidate int) (sum float64) {
	for _, p := range l.outputs {
		cross := p.cross.RawRowView(candidate)
		sum += floats.Dot(cross, cross) / (p.variance(candidate) + p.noise[candidate])
	}
	return sum
}

func (l *learner) take(candidate int) float64 {
	gain := l.gain(candidate)
	for _, p := range l.outputs {
		p.condition(candidate)
	}
	if gain == 0 {
		return 0
	}
	return gain / l.doubt
}

// condition takes kkᵀ/(variance + noise) from the covariance, where k is that with the labelled row.
// The factor follows by Potter's square-root update.
func (p *process) condition(labelled int) {
	own, withReferences := mat.Row(nil, labelled, p.factor), mat.Row(nil, labelled, p.cross)
	total := p.variance(labelled) + p.noise[labelled]
	shrink := 1 / (total + math.Sqrt(total*p.noise[labelled]))
	for row := range p.noise {
		k := floats.Dot(p.factor.RawRowView(row), own)
		floats.AddScaled(p.factor.RawRowView(row), -k*shrink, own)
		floats.AddScaled(p.cross.RawRowView(row), -k/total, withReferences)
	}
}

// spent is never so, since noise leaves something to learn from every label.
func (*learner) spent(int) bool { return false }
