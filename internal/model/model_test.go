package model_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

func TestFileRoundTrip(t *testing.T) {
	for _, want := range []*model.Model{modeltest.Regression(), modeltest.Classifier("a", "b", "c")} {
		want.Info = model.Info{Sampler: "mclmc", Kernel: "go", Version: "1", Seed: math.MaxUint64, Partial: true}
		got, err := model.Load(modeltest.Save(t, want))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

// forge writes a file with a right checksum around any contents.
func forge(t testing.TB, format envelope.Format, header any, draws []float32, weights []float64, chains []int32) []byte {
	var file bytes.Buffer
	if err := format.Write(&file, header, envelope.Arrays{"draws": &draws, "weights": &weights, "chains": &chains}); err != nil {
		t.Skip("the header is not JSON")
	}
	return file.Bytes()
}

var version1 = envelope.Format{Kind: "model", Version: 1}

func forgeModel(t testing.TB, format envelope.Format, m *model.Model) []byte {
	var chains []int32
	for _, chain := range m.Chains {
		chains = append(chains, int32(chain))
	}
	return forge(t, format, m, slices.Concat(m.Draws...), m.Weights, chains)
}

func TestUnusableFilesAreBadInput(t *testing.T) {
	good := forgeModel(t, version1, modeltest.Regression())
	flipped := bytes.Clone(good)
	flipped[len(good)/2] ^= 1
	for want, data := range map[string][]byte{
		"cut short":            good[:len(good)-1],
		"checksum":             flipped,
		"not a warmchain":      []byte("x,y\n1,2\n"),
		`not a "model" file`:   forgeModel(t, envelope.Format{Kind: "chain", Version: 1}, modeltest.Regression()),
		"upgrade warmchain":    forgeModel(t, envelope.Format{Kind: "model", Version: 4}, modeltest.Regression()),
		"name a run folder or": nil,
	} {
		path := filepath.Join(t.TempDir(), "m.wcm")
		if data != nil {
			if err := os.WriteFile(path, data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := model.Load(path); !fault.IsInput(err) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want an input error with the path and %q", err, want)
		}
	}
}

func TestImpossibleModelsAreNeitherSavedNorLoaded(t *testing.T) {
	for name, spoil := range map[string]func(*model.Model){
		"no schema":        func(m *model.Model) { m.Schema = nil },
		"missing feature":  func(m *model.Model) { m.Inputs[0].Feature = 99 },
		"too few inputs":   func(m *model.Model) { m.Inputs = m.Inputs[1:] },
		"vast layer":       func(m *model.Model) { m.Spec.Hidden[0] = 1 << 30 },
		"other task":       func(m *model.Model) { m.Schema.Task, m.Schema.Classes = dataset.Classification, []string{"a", "b"} },
		"no scale":         func(m *model.Model) { m.Target.Scale = 0 },
		"no draws":         func(m *model.Model) { m.Draws, m.Weights, m.Chains = nil, nil, nil },
		"short draw":       func(m *model.Model) { m.Draws[3] = m.Draws[3][1:] },
		"NaN in a draw":    func(m *model.Model) { m.Draws[3][1] = float32(math.NaN()) },
		"negative weight":  func(m *model.Model) { m.Weights[0]--; m.Weights[1]++ },
		"weights over one": func(m *model.Model) { m.Weights[0]++ },
		"too few chains":   func(m *model.Model) { m.Chains = m.Chains[1:] },
	} {
		m := modeltest.Regression()
		spoil(m)
		if _, err := model.Decode("m", forgeModel(t, version1, m)); !errors.Is(err, envelope.ErrDamaged) {
			t.Errorf("%s: loading gave %v", name, err)
		}
		if m.Encode(new(bytes.Buffer)) == nil {
			t.Errorf("%s: it was saved", name)
		}
	}
}

func randomRows(m *model.Model, rows int) (x []float32, y []float64) {
	rng := random.New(1, "rows")
	for range rows {
		for range m.Spec.Inputs {
			x = append(x, float32(rng.NormFloat64()))
		}
		y = append(y, 20+4*rng.NormFloat64())
	}
	return x, y
}

func TestScoresAgreeWithSummariesAtAnyThreads(t *testing.T) {
	m := modeltest.Regression()
	x, y := randomRows(m, 500)
	weight := make([]float64, len(y))
	summaries, err := m.Summarize(t.Context(), model.Rows{X: x, Outcomes: outcome.Outcomes{Y: y}}, []float64{0.05, 0.95}, 3)
	if err != nil {
		t.Fatal(err)
	}
	var total, lppd, covered float64
	for i, s := range summaries {
		weight[i] = float64(1 + i%3)
		total, lppd = total+weight[i], lppd+weight[i]*s.LogDensity
		if s.Quantiles[0] <= y[i] && y[i] <= s.Quantiles[1] {
			covered += weight[i]
		}
	}
	var first []byte
	for _, threads := range []int{1, 2, 8} {
		scores, err := m.Score(t.Context(), model.Rows{X: x, Outcomes: outcome.Outcomes{Y: y, Weight: weight}}, threads)
		if err != nil || scores.Rows != 500 || math.Abs(scores.LPPD-lppd/total) > 1e-12 || scores.Coverage90 != covered/total {
			t.Errorf("got %+v, %v; want LPPD %v and coverage %v", scores, err, lppd/total, covered/total)
		}
		text, _ := json.Marshal(scores)
		if first == nil {
			first = text
		} else if !bytes.Equal(text, first) {
			t.Errorf("%d threads give %s, and one gives %s", threads, text, first)
		}
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Score(cancelled, model.Rows{X: x, Outcomes: outcome.Outcomes{Y: y}}, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled Score gave %v", err)
	}
}

// With this many draws, a Runner takes a block of rows in several steps.
func TestManyDrawsOfALine(t *testing.T) {
	m := modeltest.Numeric(1, nil, 15_000)
	m.Spec.Likelihood, m.Spec.DF, m.Spec.Noise = mlp.StudentT, 4, 0.5
	for i := range m.Draws {
		m.Draws[i] = []float32{2, float32(i%2*2 - 1)}
	}
	x, _ := randomRows(m, 100)
	summaries, err := m.Summarize(t.Context(), model.Rows{X: x, Outcomes: outcome.Outcomes{Y: make([]float64, len(x)/m.Spec.Inputs)}}, nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range summaries {
		if math.Abs(s.Mean-20-8*float64(x[i]))+math.Abs(s.SDEpistemic-4)+math.Abs(s.SDAleatoric-2*math.Sqrt2) > 1e-4 {
			t.Fatalf("row %d, x = %v: %+v", i, x[i], s)
		}
	}
}
