package linear

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// maxExactInputs bounds the closed form, which costs inputs² for every row fitted or predicted.
	maxExactInputs = 128
	// exactWork bounds rows·inputs².
	exactWork = 1 << 30
)

func exactRows(inputs int) int { return exactWork / max(1, inputs*inputs) }

// fitRidge is Bayesian ridge regression with a flat prior on the intercept. The penalty and the noise
// maximise the evidence (MacKay 1992), which stays defined when columns are collinear or outnumber rows.
func fitRidge(s *sample) (*Model, error) {
	mean, squares := s.targetMoments()
	problem := spectrum{squares: squares, freedom: float64(max(1, len(s.rows)-1))}
	var vectors mat.Dense
	if s.inputs > 0 {
		gram, cross := normalEquations(s, mean)
		var eigen mat.EigenSym
		if !eigen.Factorize(gram, true) {
			return nil, errors.New("linear baseline: the columns' covariance has no eigendecomposition")
		}
		eigen.VectorsTo(&vectors)
		for i, value := range eigen.Values(nil) {
			problem.values = append(problem.values, max(value, 0))
			problem.cross = append(problem.cross, mat.Dot(vectors.ColView(i), cross))
		}
	}

	penalty := problem.bestPenalty()
	m := &Model{columns: s.columns, coefficients: make([]float64, s.inputs+1)}
	m.coefficients[s.inputs] = mean
	m.noise = math.Sqrt(problem.noiseVariance(penalty))
	for i, value := range problem.values {
		direction := mat.Col(nil, i, &vectors)
		floats.AddScaled(m.coefficients[:s.inputs], problem.cross[i]/(value+penalty), direction)
		floats.Scale(1/math.Sqrt(value+penalty), direction)
		m.spread = append(m.spread, direction)
	}
	intercept := make([]float64, s.inputs+1)
	intercept[s.inputs] = 1 / math.Sqrt(float64(len(s.rows)))
	m.spread = append(m.spread, intercept)
	return m, nil
}

// normalEquations returns ZᵀWZ and ZᵀW(y − mean).
func normalEquations(s *sample, mean float64) (*mat.SymDense, *mat.VecDense) {
	n := s.inputs
	gram, cross, z := make([]float64, n*n), make([]float64, n), make([]float64, n+1)
	for _, row := range s.rows {
		s.standardise(s.values(row), z)
		weight := s.weightOf(row)
		floats.AddScaled(cross, weight*(float64(s.y[row])-mean), z[:n])
		for i := range n {
			floats.AddScaled(gram[i*n+i:(i+1)*n], weight*z[i], z[i:n])
		}
	}
	return mat.NewSymDense(n, gram), mat.NewVecDense(n, cross)
}

// spectrum is the regression in the eigenbasis of ZᵀWZ, where trying a penalty costs one pass over the inputs.
type spectrum struct {
	values, cross    []float64
	squares, freedom float64
}

func (p spectrum) noiseVariance(penalty float64) float64 {
	residual := p.squares
	for i, value := range p.values {
		residual -= p.cross[i] * p.cross[i] / (value + penalty)
	}
	return max(residual/p.freedom, noiseFloor*noiseFloor)
}

// bestPenalty searches from a penalty that leaves a constant down to one that leaves least squares.
func (p spectrum) bestPenalty() (best float64) {
	least := math.Inf(1)
	for penalty := 1e4 * p.freedom; penalty > 1e-10*p.freedom; penalty /= 1.2 {
		deviance := p.freedom * math.Log(p.noiseVariance(penalty))
		for _, value := range p.values {
			deviance += math.Log1p(value / penalty)
		}
		if deviance < least {
			best, least = penalty, deviance
		}
	}
	return best
}
