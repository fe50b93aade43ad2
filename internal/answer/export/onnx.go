package export

import (
	"cmp"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/beyond"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// maxONNXWeights keeps the file under the 2 GiB limit of a protocol buffer.
const maxONNXWeights = 500_000_000

// ONNX writes the model as one graph, from encoded features to the predictive mean and standard
// deviations, or to class probabilities. The networks run in float32, as they do in predict. The
// scaling on either side is in float64, so that epoch seconds and offset targets survive.
func ONNX(w io.Writer, m *model.Model) error {
	if weights := len(m.Draws) * m.Spec.Dim(); weights > maxONNXWeights {
		return fault.Input("the draws hold %d weights, and an ONNX file holds at most %d: fit with a smaller {keep-draws}",
			weights, maxONNXWeights)
	}
	metadata, err := onnxMetadata(m)
	if err != nil {
		return err
	}
	g := &ensembleGraph{model: m, plan: m.Beyond()}
	g.outcome(g.input("features", len(m.Schema.Features())))
	_, err = w.Write(g.file(m.Info.Version, metadata))
	return err
}

// ensembleGraph runs all draws at once: past the first layer, values are [draws, rows, units].
type ensembleGraph struct {
	onnxGraph
	model *model.Model
	plan  *beyond.Plan // may be nil
}

// scale mirrors scaling.Inputs.Apply for ordinary inputs.
func (g *ensembleGraph) scale(features string, inputs scaling.Inputs) string {
	each := func(field func(scaling.Input) float64) string {
		values := make([]float64, len(inputs))
		for i, in := range inputs {
			values[i] = field(in)
		}
		return g.doubles(values, len(values))
	}
	sources := make([]int, len(inputs))
	for i, in := range inputs {
		sources[i] = in.Feature
	}
	z := g.opWith("Gather", "axis", 1, features, g.integers(sources, len(sources)))
	z = g.op("Sub", g.withContrasts(z, features, inputs), each(func(in scaling.Input) float64 { return in.Centre }))
	z = g.op("Div", z, each(func(in scaling.Input) float64 { return in.Scale }))
	z = g.op("Max", z, each(func(in scaling.Input) float64 { return in.Low }))
	z = g.op("Min", z, each(func(in scaling.Input) float64 { return in.High }))
	if slices.ContainsFunc(inputs, func(in scaling.Input) bool { return in.Knee > 0 }) {
		knee := each(func(in scaling.Input) float64 { return in.Knee })
		divisor := each(func(in scaling.Input) float64 { return cmp.Or(in.Knee, 1) })
		bent := g.op("Mul", knee, g.asinh(g.op("Div", z, divisor)))
		bent = g.op("Sub", bent, each(func(in scaling.Input) float64 { return in.Shift }))
		z = g.op("Where", g.op("Greater", knee, g.scalar(0)), bent, z)
	}
	if slices.ContainsFunc(inputs, func(in scaling.Input) bool { return in.Bound > 0 }) {
		relative := g.op("Div", z, each(func(in scaling.Input) float64 { return cmp.Or(in.Bound, math.MaxFloat64) }))
		z = g.op("Div", z, g.op("Sqrt", g.op("Add", g.square(relative), g.scalar(1))))
	}
	return g.opWith("Cast", "to", onnxFloat, z)
}

// withContrasts puts the sum of its terms in the place of each contrast's feature.
func (g *ensembleGraph) withContrasts(x, features string, inputs scaling.Inputs) string {
	first := slices.IndexFunc(inputs, func(in scaling.Input) bool { return in.Terms != nil })
	if first < 0 {
		return x
	}
	terms := len(inputs[first].Terms) // all have the same features and centres
	sources, centres, weights, kept := make([]int, terms), make([]float64, terms), make([]float64, terms*len(inputs)), make([]float64, len(inputs))
	for i, in := range inputs {
		if in.Terms == nil {
			kept[i] = 1
		}
		for at, term := range in.Terms {
			sources[at], centres[at], weights[at*len(inputs)+i] = term.Feature, term.Centre, term.Weight
		}
	}
	centred := g.op("Sub", g.opWith("Gather", "axis", 1, features, g.integers(sources, terms)), g.doubles(centres, terms))
	return g.op("Add", g.op("Mul", x, g.doubles(kept, len(kept))), g.op("MatMul", centred, g.doubles(weights, terms, len(inputs))))
}

// asinh is spelt out because runtimes have the operator only for float32.
func (g *ensembleGraph) asinh(x string) string {
	root := g.op("Sqrt", g.op("Add", g.square(x), g.scalar(1)))
	return g.op("Mul", g.op("Sign", x), g.op("Log", g.op("Add", g.op("Abs", x), root)))
}

func (g *ensembleGraph) square(x string) string { return g.op("Mul", x, x) }

// outputs has a column for each unit of the last layer, as [draws, rows] in float64, with its effects.
func (g *ensembleGraph) outputs(features string) []string {
	all, outputs := g.networks(features), make([]string, g.model.Spec.Layers()[len(g.model.Spec.Hidden)].Out)
	for i := range outputs {
		outputs[i] = g.opWith("Gather", "axis", 2, all, g.integers([]int{i}))
	}
	g.addEffects(outputs, features)
	return outputs
}

// networks returns the last layer's values in float64.
func (g *ensembleGraph) networks(features string) string {
	spec, draws := g.model.Spec, g.model.Draws
	values := g.scale(features, g.model.Inputs[:spec.Layers()[0].In])
	for l, layer := range spec.Layers() {
		weights := make([]float32, 0, len(draws)*layer.In*layer.Out)
		var biases []float32
		for _, draw := range draws {
			for in := range layer.In { // MatMul wants the transpose of what a draw holds
				for out := range layer.Out {
					weights = append(weights, draw[layer.Weights+out*layer.In+in])
				}
			}
			biases = append(biases, draw[layer.Biases:layer.End()]...)
		}
		values = g.op("MatMul", values, g.floats(weights, len(draws), layer.In, layer.Out))
		values = g.op("Add", values, g.floats(biases, len(draws), 1, layer.Out))
		if l == 0 {
			values = g.addNewLevels(g.addEmbeddings(values, features), features)
		}
		if l < len(spec.Hidden) {
			values = g.activate(values)
		}
	}
	return g.opWith("Cast", "to", onnxDouble, values)
}

func (g *ensembleGraph) activate(x string) string {
	switch g.model.Spec.Activation {
	case mlp.Tanh:
		return g.op("Tanh", x)
	case mlp.SiLU:
		return g.op("Mul", x, g.op("Sigmoid", x))
	case mlp.CubicSiLU:
		const k = kernel.GateReach
		number := func(value float32) string { return g.floats([]float32{value}, 1) }
		floored := g.op("Max", x, number(-k))
		c := g.op("Min", floored, number(k))
		rise := g.op("Sub", number(3/(4*k)), g.op("Mul", g.square(c), number(1/(4*k*k*k))))
		return g.op("Mul", floored, g.op("Add", g.op("Mul", c, rise), number(0.5)))
	default:
		return g.op("Relu", x)
	}
}

// onnxMetadata tells a consumer how to build the input from a table, and how to read the output.
func onnxMetadata(m *model.Model) ([][2]string, error) {
	metadata := [][2]string{
		{"target", m.Schema.Target}, {"task", string(m.Schema.Task)},
		{"draws", strconv.Itoa(len(m.Draws))}, {"partial", strconv.FormatBool(m.Info.Partial)},
	}
	for _, entry := range []struct {
		key   string
		value any
	}{{"features", m.Schema.Features()}, {"classes", append([]string{}, m.Schema.Classes...)}, {"limits", append([]string{}, onnxLimits(m)...)}, {"schema", m.Schema}} {
		encoded, err := json.Marshal(entry.value)
		if err != nil {
			return nil, err
		}
		metadata = append(metadata, [2]string{entry.key, string(encoded)})
	}
	return metadata, nil
}
