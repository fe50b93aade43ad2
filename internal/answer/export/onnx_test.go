package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/modeltest"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const epochSeconds = 1.7e9

// onnxModels covers every activation, likelihood and transform. Each model has unequal weights,
// a first feature that float32 cannot hold, and inputs that are clamped and bent.
func onnxModels(t *testing.T) map[string]*model.Model {
	build := func(spec mlp.Spec, target predictive.Target) *model.Model {
		schema := modeltest.Regression().Schema
		if spec.Classes > 0 {
			schema = modeltest.Classifier("a", "b", "c").Schema
		}
		spec.Activation, spec.Likelihood = cmp.Or(spec.Activation, mlp.ReLU), cmp.Or(spec.Likelihood, mlp.Gaussian)
		m := modeltest.New(schema, spec, 4)
		m.Target, m.Weights = target, []float64{0.1, 0, 0.6, 0.3}
		m.Inputs[0].Centre += epochSeconds
		m.Inputs[1] = scaling.Input{Feature: 2, Centre: 4, Scale: 2, Low: 0, High: 1}
		m.Inputs[2].Knee, m.Inputs[2].Shift, m.Inputs[2].Low = 0.5, 0.3, -math.MaxFloat32
		m.Spec.MaxNoise = 0.9
		return m
	}
	hidden := []int{7, 5}
	plain := predictive.Target{Centre: 3, Scale: 2, SD: 2}
	logged := predictive.Target{Transform: predictive.Log, Centre: 2, Scale: 0.5, SD: 4}
	models := map[string]*model.Model{
		"offset":     build(mlp.Spec{Hidden: hidden}, predictive.Target{Centre: 1e9, Scale: 1, SD: 1}),
		"tanh":       build(mlp.Spec{Hidden: hidden, Activation: mlp.Tanh}, plain),
		"silu":       build(mlp.Spec{Hidden: hidden, Activation: mlp.SiLU}, plain),
		"linear":     build(mlp.Spec{Settings: likelihood.Settings{Noise: 0.3}}, plain),
		"student":    build(mlp.Spec{Hidden: hidden, Likelihood: mlp.StudentT, Settings: likelihood.Settings{DF: 4}}, plain),
		"log":        build(mlp.Spec{Hidden: hidden}, logged),
		"log-offset": build(mlp.Spec{Hidden: hidden}, predictive.Target{Transform: predictive.Log, Centre: math.Log(1e9), Scale: 1e-9, SD: 1}),
		"log1p":      build(mlp.Spec{Hidden: hidden}, predictive.Target{Transform: predictive.Log1p, Centre: 1, Scale: 0.5, SD: 2}),
		"log-t":      build(mlp.Spec{Hidden: hidden, Likelihood: mlp.StudentT, Settings: likelihood.Settings{DF: 4}}, logged),
		"classes":    build(mlp.Spec{Hidden: hidden, Likelihood: mlp.Categorical, Settings: likelihood.Settings{Classes: 3}}, predictive.Target{SD: 1}),
		"limits":     build(mlp.Spec{Hidden: hidden}, plain),
	}
	targets := likelihood.Targets{Outcomes: outcome.Outcomes{Y: slices.Concat(slices.Repeat([]float64{4}, 30), []float64{1, 1, 2, 3, 5, 6, 7, 9, 12, 30})}, Training: 40}
	for _, name := range likelihood.Names() {
		for _, exposure := range [][]float64{nil, slices.Repeat([]float64{2}, 40)} {
			if targets.Exposure = exposure; likelihood.CheckRequest(likelihood.Name(name), likelihood.Request{}, exposure != nil) != nil {
				continue
			}
			choice, err := likelihood.Configure(likelihood.Name(name), targets, likelihood.Request{})
			noError(t, err)
			m := build(mlp.Spec{Hidden: hidden, Likelihood: choice.Name, Settings: choice.Settings}, choice.Target)
			if models[fmt.Sprint(name, len(exposure))] = m; exposure != nil {
				m.Schema.Columns = append(m.Schema.Columns, dataset.Column{Name: "years", Kind: dataset.KindExposure})
			}
		}
	}
	models["embedded"] = embeddedModel()
	for i, draw := range models["limits"].Draws { // the scale's head passes its floor and its cap
		draw[len(draw)-1] = float32(i%2*60 - 30)
	}
	return models
}

// embeddedModel has a bounded number, a curve, and a category whose last feature numbers its rare levels.
func embeddedModel() *model.Model {
	schema := modeltest.Regression().Schema
	site := &schema.Columns[3]
	site.Levels, site.Rare, site.Numbered = site.Levels[:1], []string{"a", "b", "c"}, true
	m := modeltest.New(schema, mlp.Spec{Hidden: []int{7, 5}, Activation: mlp.CubicSiLU, Likelihood: mlp.Gaussian}, 4)
	m.Inputs[0].Centre, m.Inputs[2].Bound = epochSeconds, 1.5
	m.Inputs = append(m.Inputs[:3], scaling.Input{Feature: 2, Knots: []float64{1, 2, 4, 8.5}}, scaling.Input{Feature: 3, Levels: 1, Rare: 4})
	m.Spec.Lookups = mlp.Lookups{Curves: []int{4}, Levels: []int{6}, CurveRank: 2, LevelRank: 3}
	for i := range m.Draws {
		m.Draws[i] = pick.Convert[float32](m.Spec.PriorDraw(random.New(1, "embedded", i)))
	}
	return m
}

// expectedOutputs is what predict gives, under the graph's names.
func expectedOutputs(t *testing.T, m *model.Model, features [][]float64) map[string][]float64 {
	x := make([]float32, len(features)*m.Spec.Inputs)
	for i, row := range features {
		m.Inputs.Apply(row, x[i*m.Spec.Inputs:])
	}
	prefix, scored := "", *m
	if !m.Mixture().HasMoments() {
		prefix, scored.Target.Transform = "log_", ""
	}
	exposure := floats.Span(make([]float64, len(features)), 0.5, 3) // as in run_onnx.py
	summaries, err := scored.Summarize(t.Context(), model.Rows{X: x, Outcomes: outcome.Outcomes{Y: make([]float64, len(x)/scored.Spec.Inputs), Exposure: exposure}}, nil, 1)
	if err != nil {
		t.Fatal(err)
	}
	outputs := map[string][]float64{}
	for _, s := range summaries {
		if m.Spec.Classes > 0 {
			outputs["probabilities"] = append(outputs["probabilities"], s.Probabilities...)
			continue
		}
		for name, value := range map[string]float64{"mean": s.Mean, "sd": s.SD, "sd_aleatoric": s.SDAleatoric, "sd_epistemic": s.SDEpistemic} {
			outputs[prefix+name] = append(outputs[prefix+name], value)
		}
	}
	return outputs
}

type onnxRun struct {
	Metadata map[string]string
	Outputs  map[string][]float64
}

func runONNX(t *testing.T, models map[string]*model.Model, features [][]float64) (runs map[string]onnxRun) {
	home, _ := os.UserHomeDir()
	python := filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "warmchain", "peers", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		t.Skip("ONNX Runtime is not installed: run bench/peers-env.sh")
	}
	folder := t.TempDir()
	save := func(name string, write func(io.Writer) error) {
		if err := atomicfile.Write(filepath.Join(folder, name), write); err != nil {
			t.Fatal(err)
		}
	}
	save("features.json", func(w io.Writer) error { return json.NewEncoder(w).Encode(features) })
	for name, m := range models {
		save(name+".onnx", func(w io.Writer) error { return ONNX(w, m) })
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "run_onnx.py"), folder)
	command.Stderr = &stderr
	output, err := command.Output()
	if err = cmp.Or(err, json.Unmarshal(output, &runs)); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return runs
}

func TestONNXRuntimeMatchesPredict(t *testing.T) {
	rng := random.New(1, "onnx")
	features := [][]float64{{epochSeconds, 0, -60, 1, 0}}
	for range 50 {
		site := float64(rng.IntN(2))
		features = append(features, []float64{epochSeconds + 10*rng.Float64(), 0, 10 * rng.Float64(), site, (1 - site) * float64(rng.IntN(5))})
	}
	models := onnxModels(t)
	runs := runONNX(t, models, features)
	var worst float64
	for name, m := range models {
		want, got := expectedOutputs(t, m, features), runs[name].Outputs
		for output, values := range want {
			if len(got) != len(want) || !slices.EqualFunc(got[output], values, func(a, b float64) bool {
				worst = max(worst, math.Abs(a-b)/m.Target.SD)
				return math.Abs(a-b) <= 1e-4*m.Target.SD
			}) {
				t.Errorf("%s, %s:\n got %v\nwant %v", name, output, got[output], values)
			}
		}
		var listed []dataset.Feature
		if err := json.Unmarshal([]byte(runs[name].Metadata["features"]), &listed); err != nil || !slices.Equal(listed, m.Schema.Features()) {
			t.Errorf("%s lists the features as %v, %v", name, listed, err)
		}
	}
	t.Logf("the largest difference is %.2g of the target's sd", worst)
}

// protoFields returns the values of one length-delimited field.
func protoFields(t *testing.T, message []byte, wanted protowire.Number) (values [][]byte) {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			t.Fatal(protowire.ParseError(size))
		}
		if number == wanted && kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			values = append(values, value)
		}
		message = message[size:]
	}
	return values
}

func TestONNXNamesItsOutputsAndClasses(t *testing.T) {
	for name, want := range map[string][]string{
		"silu":    {"mean", "sd", "sd_aleatoric", "sd_epistemic", "[]"},
		"log-t":   {"log_mean", "log_sd", "log_sd_aleatoric", "log_sd_epistemic", "[]"},
		"classes": {"probabilities", `["a","b","c"]`},
	} {
		var file bytes.Buffer
		if err := ONNX(&file, onnxModels(t)[name]); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, output := range protoFields(t, protoFields(t, file.Bytes(), 7)[0], 12) {
			got = append(got, string(protoFields(t, output, 1)[0]))
		}
		for _, entry := range protoFields(t, file.Bytes(), 14) {
			if string(protoFields(t, entry, 1)[0]) == "classes" {
				got = append(got, string(protoFields(t, entry, 2)[0]))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
