package export

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/fit/run/runtest"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/effects"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// wantONNXToMatch allows NaN in just the blank rows.
func wantONNXToMatch(t *testing.T, models map[string]*model.Model, features [][]float64, blank func(row []float64) bool) {
	t.Helper()
	runs := runONNX(t, models, features)
	for name, m := range models {
		for output, values := range expectedOutputs(t, m, features) {
			got := runs[name].Outputs[output]
			if len(got) != len(values) {
				t.Fatalf("%s has %d values of %s", name, len(got), output)
			}
			for i, want := range values {
				row := features[i*len(features)/len(values)]
				if blank(row) != (got[i] == notANumber) || !blank(row) && !(math.Abs(got[i]-want) <= 1e-4*(m.Target.SD+math.Abs(want-m.Target.Restore(0)))) {
					t.Errorf("%s, %s of %v: got %v, want %v", name, output, row, got[i], want)
					break
				}
			}
		}
	}
}

// notANumber stands for NaN in the JSON of run_onnx.py.
const notANumber = -1e300

func opened(m *model.Model) *model.Model {
	m.Inputs[1].Feature, m.Spec.Open = 1, true
	m.Schema.Columns[1].Min, m.Schema.Columns[1].Max, m.Schema.Columns[1].Fill = epochSeconds, epochSeconds+10, epochSeconds
	m.Schema.Covered = &dataset.Coverage{Ranges: []dataset.Range{{Column: "x", Low: epochSeconds, High: epochSeconds + 10}, {Column: "z", High: 10, Tails: [2]float64{0.1, 0.6}}}}
	return m
}

func TestONNXCarriesTrendsOnAndDrawsNewLevels(t *testing.T) {
	models := onnxModels(t)
	moved := onnxModels(t)["ordinal0"]
	moved.Spec.Grades = []likelihood.Level{{Value: 1, Share: 0.1}, {Value: 2, Share: 0.1}, {Value: 3, Share: 0.1}}
	moved.Spec.RoomBelow, moved.Spec.RoomAbove, models["moved"] = 1, 50, moved
	for i := range moved.Draws {
		moved.Draws[i] = pick.Convert[float32](moved.Spec.PriorDraw(random.New(1, "moved", i)))
	}
	for _, m := range models {
		opened(m)
	}
	rng := random.New(1, "onnx beyond")
	features := [][]float64{{epochSeconds + 5, 0, 5, 1, 0}, {epochSeconds + 5, 0, 45, 1, 0}}
	for i := range 60 {
		site := []float64{1, -dataset.NameStep * float64(1+rng.IntN(dataset.LevelNames-1))}[i%2]
		features = append(features, []float64{epochSeconds + 20*rng.Float64() - 5, 0, 20*rng.Float64() - 5, site, float64(i % 2)})
	}
	wantONNXToMatch(t, models, features, func([]float64) bool { return false })
}

func TestONNXHoldsKnownEffectsAndBlanksTheRest(t *testing.T) {
	all, models := onnxModels(t), map[string]*model.Model{}
	for _, name := range []string{"embedded", "classes", "hurdle40"} {
		m := opened(all[name])
		m.Schema.Columns = append(m.Schema.Columns, dataset.Column{Name: "t", Kind: "number", Max: 12}, dataset.Column{Name: "g", Kind: "group"})
		m.Schema.Structure = dataset.Structure{
			Group: &dataset.Key{Columns: []string{"g"}, Names: [][]string{{"a"}, {"b"}, {"c"}}}, Series: &dataset.Key{Columns: []string{"site"}, Names: [][]string{{"a"}, {"b"}}},
			Time: &dataset.Timeline{Column: "t", Last: 12, Step: 1, Steps: 12},
		}
		for _, feature := range []int{6, 7, 5} {
			m.Inputs = append(m.Inputs, scaling.Input{Feature: feature, Scale: 1, Low: -1 << 24, High: 1 << 24, Key: true})
		}
		m.Spec.Inputs, m.Spec.Effects = len(m.Inputs), effects.Spec{Groups: 3, Knots: 13, Shocks: true, Series: 2, SeriesKnots: 6}
		rng := random.New(1, "effects")
		for i := range m.Draws {
			for range m.Spec.EffectsDim() {
				m.Draws[i] = append(m.Draws[i], float32(0.3*rng.NormFloat64()-0.1))
			}
		}
		noError(t, m.Validate())
		if models[name] = m; !strings.Contains(strings.Join(Limits(FormatONNX, m), "\n"), `"t" is before 0 or after 44`) {
			t.Errorf("the limits are %q", Limits(FormatONNX, m))
		}
	}
	rng := random.New(1, "onnx effects")
	features := [][]float64{{epochSeconds, 0, 5, 1, 0, 44, 2, 1}}
	for range 120 {
		features = append(features, []float64{epochSeconds + 14*rng.Float64(), 0, 5, 1, 0, float64(rng.IntN(200)-10) / 4, float64(rng.IntN(10)/3 - 1), float64((rng.IntN(9)+3)/4 - 1)})
	}
	wantONNXToMatch(t, models, features, func(row []float64) bool { return slices.Min(row[5:]) < 0 || row[5] > 44 })
}

func TestZarrHasTheEffects(t *testing.T) {
	rng, text := random.New(1, "zarr effects"), "site,t,x,y\n"
	for row := range 240 {
		text += fmt.Sprintf("s%d,%d,%.3f,%.3f\n", row%6, row/24, rng.NormFloat64(), float64(row%6)+0.3*float64(row/24)+0.2*rng.NormFloat64())
	}
	job := runtest.Job(t, 0)
	job.OpenData = func() (*table.Reader, error) {
		return table.NewReader("rows", strings.NewReader(text), table.Options{})
	}
	job.Columns.Group, job.Columns.Time, job.TestSize = "site", "t", new(0.0)
	run := runtest.Finished(t, job)
	folder, _ := exported(t, run, mostLogLikelihoods)
	knots, scale := run.Manifest.Settings.Network.Effects.Knots, run.Manifest.Settings.Network.Target.Scale
	rise := func(values []float32, n int) (mean float64) {
		for own := range slices.Chunk(values, n) {
			mean += scale * float64(own[n-1]-own[0]) * float64(n) / float64(len(values))
		}
		return mean
	}
	sites := rise(readArray[float32](t, folder, "posterior/group_effect", 2, 40, 1, 6), 6)
	drift := rise(readArray[float32](t, folder, "posterior/shared_effect", 2, 40, 1, knots), knots)
	if math.Abs(sites-5) > 0.5 || math.Abs(drift-2.7) > 0.7 {
		t.Errorf("the sites differ by %v, want 5, and the path rises by %v, want 2.7", sites, drift)
	}
}

func TestONNXHoldsAContrast(t *testing.T) {
	m := opened(onnxModels(t)["silu"])
	m.Inputs[1] = scaling.Input{Scale: 1, Low: -1e4, High: 1e4, Bound: 6, Terms: []scaling.Term{{Centre: epochSeconds, Weight: 0.3}, {Feature: 2, Centre: 5, Weight: -0.4}}}
	features := [][]float64{{epochSeconds + 5, 0, 5, 1, 0}, {epochSeconds + 1, 0, 9, 0, 1}, {epochSeconds + 3, 0, 14, 1, 0}}
	wantONNXToMatch(t, map[string]*model.Model{"contrast": m}, features, func([]float64) bool { return false })
}
