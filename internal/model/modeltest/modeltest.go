// Package modeltest makes models with random draws, for tests and benchmarks that need no fit.
package modeltest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Regression predicts y from the numbers x and z, which run from 0 to 10, and the category site.
func Regression() *model.Model {
	return New(schema(), mlp.Spec{Hidden: []int{8, 5}, Activation: mlp.ReLU, Likelihood: mlp.Gaussian}, 12)
}

// Classifier is Regression with classes for y.
func Classifier(classes ...string) *model.Model {
	s := schema()
	s.Task, s.Classes = dataset.Classification, classes
	spec := mlp.Spec{Hidden: []int{8}, Activation: mlp.Tanh, Likelihood: mlp.Categorical}
	spec.Classes = len(classes)
	return New(s, spec, 12)
}

// Numeric predicts y from the numbers x1, x2, …, which run from 0 to 10.
func Numeric(columns int, hidden []int, draws int) *model.Model {
	s := &dataset.Schema{Target: "y", Task: dataset.Regression, Columns: []dataset.Column{{Name: "y", Kind: "target"}}}
	for i := range columns {
		s.Columns = append(s.Columns, dataset.Column{Name: fmt.Sprintf("x%d", i+1), Kind: "number", Max: 10, Fill: 5})
	}
	return New(s, mlp.Spec{Hidden: hidden, Activation: mlp.ReLU, Likelihood: mlp.Gaussian}, draws)
}

func schema() *dataset.Schema {
	return &dataset.Schema{Target: "y", Task: dataset.Regression, Columns: []dataset.Column{
		{Name: "id", Kind: "ignored"},
		{Name: "x", Kind: "number", Max: 10, Fill: 5, HasGaps: true},
		{Name: "z", Kind: "number", Max: 10, Fill: 5},
		{Name: "site", Kind: "category", Levels: []string{"hill", "Port, east"}},
		{Name: "w", Kind: "weight"},
		{Name: "y", Kind: "target"},
	}}
}

// New gives spec one input for each feature of the schema, and draws scattered about one network.
func New(s *dataset.Schema, spec mlp.Spec, draws int) *model.Model {
	m := &model.Model{
		Schema: s, Target: predictive.Target{Centre: 20, Scale: 4, SD: 4},
		Weights: predictive.EqualWeights(draws), Info: model.Info{Sampler: "nuts", Version: "test"},
	}
	for i, feature := range s.Features() {
		in := scaling.Input{Feature: i, Centre: 5, Scale: 3, Low: -50, High: 50}
		if feature.Indicator {
			in.Centre, in.Scale = 0, 1
		}
		m.Inputs = append(m.Inputs, in)
	}
	spec.Inputs, spec.PriorSD = len(m.Inputs), 0.3
	m.Spec = spec
	rng := random.New(1, "test model")
	centre := spec.PriorDraw(rng)
	for i := range draws {
		draw := make([]float32, len(centre))
		for j, v := range centre {
			draw[j] = float32(v + 0.03*rng.NormFloat64())
		}
		m.Draws, m.Chains = append(m.Draws, draw), append(m.Chains, 2*i/draws)
	}
	return m
}

// Table is CSV with the columns id, x, z and site, and y too if targets are given to cycle through.
func Table(rows int, targets ...string) string {
	var table strings.Builder
	table.WriteString("id,x,z,site")
	if len(targets) > 0 {
		table.WriteString(",y")
	}
	rng := random.New(1, "test table")
	for i := range rows {
		fmt.Fprintf(&table, "\n%05d,%.2f,%.2f,%s", i, 10*rng.Float64(), 10*rng.Float64(), []string{"hill", `"Port, east"`}[rng.IntN(2)])
		if len(targets) > 0 {
			table.WriteString("," + targets[i%len(targets)])
		}
	}
	return table.String() + "\n"
}

// Save writes m as model.wcm in a temporary folder, and returns the file's path.
func Save(t testing.TB, m *model.Model) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.wcm")
	if err := atomicfile.Write(path, m.Encode); err != nil {
		t.Fatal(err)
	}
	return path
}
