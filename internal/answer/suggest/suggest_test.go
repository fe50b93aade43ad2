package suggest

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

func TestALabelChangesTheCovarianceAsInAGaussianProcess(t *testing.T) {
	const labelled, noise = 1, 0.3
	factor := mat.NewDense(3, 2, []float64{1, 0.5, -0.2, 0.8, 0.4, 0.4})
	var before, after mat.Dense
	before.Mul(factor, factor.T())
	p := process{factor: factor, cross: mat.DenseCopyOf(&before), noise: []float64{1, noise, 1}}
	p.condition(labelled)
	after.Mul(p.factor, p.factor.T())
	for i := range 3 {
		for j := range 3 {
			want := before.At(i, j) - before.At(i, labelled)*before.At(j, labelled)/(before.At(labelled, labelled)+noise)
			if math.Abs(after.At(i, j)-want) > 1e-12 || math.Abs(p.cross.At(i, j)-want) > 1e-12 {
				t.Errorf("covariance %d, %d is %g and %g, want %g", i, j, after.At(i, j), p.cross.At(i, j), want)
			}
		}
	}
}

func TestAModelWithoutDoubtSuggestsItsHighestOrLowestRow(t *testing.T) {
	m := modeltest.Regression().Only([]int{0})
	engine := predict.New(m)
	reader, err := table.NewReader("pool.csv", strings.NewReader(modeltest.Table(40)), table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	pool, err := engine.Read(t.Context(), predict.Table{Reader: reader}, predict.Reading{Flags: true})
	if err != nil {
		t.Fatal(err)
	}
	summaries, err := m.Summarize(t.Context(), pool.Rows, nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	for goal, sign := range map[string]float64{Max: 1, Min: -1} {
		request, err := NewRequest(engine, goal, "", 1)
		if err != nil {
			t.Fatal(err)
		}
		batch, _, err := request.From(t.Context(), pool, 1)
		if err != nil || len(batch) != 1 {
			t.Fatal(batch, err)
		}
		for row, summary := range summaries {
			if sign*(summary.Mean-summaries[batch[0].Index].Mean) > 1e-6 {
				t.Errorf("%s: row %d beats the suggested row %d", goal, row, batch[0].Index)
			}
		}
	}
}
