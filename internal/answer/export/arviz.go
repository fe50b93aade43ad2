package export

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	// mostLogLikelihoods, 64 MB of them, bounds draws × rows.
	mostLogLikelihoods = 1 << 24
	predictedRows      = 32
)

// Zarr writes a run's draws to a folder that ArviZ opens. It tells note of whatever it leaves out.
func Zarr(ctx context.Context, run *record.Run, folder string, threads int, note func(string)) error {
	return writeZarr(ctx, run, folder, threads, mostLogLikelihoods, note)
}

func writeZarr(ctx context.Context, run *record.Run, folder string, threads, mostValues int, note func(string)) error {
	return replaceFolder(folder, func(temp string) error {
		draws, err := usableDraws(ctx, run, threads, note)
		if err != nil {
			return err
		}
		problem, err := run.Problem()
		if err != nil {
			return err
		}
		manifest := run.Manifest
		t := &tree{
			zarrStore: &zarrStore{folder: temp, nodes: object{}}, rectangle: draws, ctx: ctx,
			manifest: manifest, problem: problem, spec: problem.Network, rows: problem.Sampled(),
		}
		t.family = t.spec.Family()
		keptRows := min(max(mostValues/draws.size(), 1), t.rows.Len())
		if keptRows < t.rows.Len() {
			note(fmt.Sprintf("to bound its size, the log likelihood is that of %d evenly spread rows of the %d: loo's sums are over those", keptRows, t.rows.Len()))
		}
		t.writePosterior()
		t.writeStatistics()
		t.writeLikelihood(keptRows)
		return t.close(object{
			"inference_library": library, "inference_library_version": manifest.Version,
			"sampler": manifest.Settings.Sampling.Sampler, "target": manifest.Schema.Target,
		})
	})
}

// tree writes the groups of ArviZ's DataTree.
type tree struct {
	*zarrStore
	rectangle
	ctx      context.Context
	manifest *record.Manifest
	problem  *problem.Problem
	spec     mlp.Spec
	family   likelihood.Family
	rows     mlp.Rows // those that the chains saw
}

// drawGroup starts a group whose arrays run over chains and draws.
func (t *tree) drawGroup(name string, attributes object) {
	attributes["sample_dims"] = []string{"chain", "draw"}
	t.group(name, attributes)
	var chains []int32
	for _, chain := range t.chains {
		chains = append(chains, int32(chain.Index))
	}
	writeVector(t.zarrStore, name, "chain", "chain", chains)
	writeVector(t.zarrStore, name, "draw", "draw", spreadIndices(t.draws, t.draws))
}

// perDraw writes an array with one chunk for each chain. add appends the values of one draw.
func perDraw[T element](t *tree, name string, inner []axis, add func(to []T, draws *chainlog.Draws, draw int) []T) {
	axes := append([]axis{{"chain", len(t.chains)}, {"draw", t.draws}}, inner...)
	var chunk []T
	writeArray(t.zarrStore, name, axes, len(t.chains), func(chain int) []T {
		chunk = chunk[:0]
		for draw := 0; draw < t.draws && t.ctx.Err() == nil; draw++ {
			chunk = add(chunk, &t.chains[chain].Draws, draw)
		}
		return chunk
	})
	if t.err == nil {
		t.err = t.ctx.Err()
	}
}

func (t *tree) writePosterior() {
	const group = "posterior"
	t.drawGroup(group, object{"activation": t.spec.Activation, "likelihood": t.spec.Likelihood})
	from := axis{"input", t.spec.Layers()[0].In}
	writeVector(t.zarrStore, group, from.name, from.name, t.inputNames()[:from.size])
	for i, layer := range t.spec.Layers() {
		name := fmt.Sprintf("hidden%d", i+1)
		to := axis{name + "_unit", layer.Out}
		if i < len(t.spec.Hidden) {
			writeVector(t.zarrStore, group, to.name, to.name, spreadIndices(to.size, to.size))
		} else {
			name, to.name = "output", "output"
			writeVector(t.zarrStore, group, to.name, to.name, append(slices.Clone(t.outputNames()), steeringNames(layer.Out-t.spec.Outputs())...))
		}
		t.writeWeights(path.Join(group, name+"_weight"), layer.Weights, layer.Biases, to, from)
		t.writeWeights(path.Join(group, name+"_bias"), layer.Biases, layer.End(), to)
		if i == 0 {
			t.writeEmbeddings(group, to)
		}
		from = to
	}
	t.writeSteering(group)
	t.writeEffects(group)
	t.writePredictions(group)
}

// writeEmbeddings numbers them, since a column's name could be any text, and lists their columns in a coordinate.
func (t *tree) writeEmbeddings(group string, units axis) {
	embeddings, features := t.spec.Embeddings(), t.manifest.Schema.Features()
	var sources []string
	for i, e := range embeddings {
		name, feature := fmt.Sprintf("embedding%d", i+1), features[t.problem.Inputs[t.spec.Inputs-t.spec.Effects.Keys()-len(embeddings)+i].Feature]
		codes, rank := axis{name + "_entry", (e.Loadings - e.Codes) / e.Rank}, axis{name + "_rank", e.Rank}
		t.writeWeights(path.Join(group, name+"_code"), e.Codes, e.Loadings, codes, rank)
		t.writeWeights(path.Join(group, name+"_loading"), e.Loadings, e.End, rank, units)
		if sources = append(sources, feature.Column); e.Curve {
			sources[i] = feature.Name
		}
	}
	if len(sources) > 0 {
		writeVector(t.zarrStore, group, "embedding", "embedding", sources)
	}
}

func (t *tree) writeWeights(name string, first, end int, axes ...axis) {
	perDraw(t, name, axes, func(to []float32, draws *chainlog.Draws, draw int) []float32 {
		return append(to, draws.At(draw)[first:end]...)
	})
}

// inputNames are the features' names, numbered where several inputs come from one feature.
func (t *tree) inputNames() []string {
	features, taken := t.manifest.Schema.Features(), map[string]bool{}
	var names []string
	for _, input := range t.problem.Inputs {
		stem := features[input.Feature].Name
		if input.Terms != nil {
			stem = "contrast"
		}
		name := stem
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s#%d", stem, n)
		}
		names, taken[name] = append(names, name), true
	}
	return names
}

func (t *tree) outputNames() []string {
	if classes := t.manifest.Schema.Classes; len(classes) > 0 {
		return classes
	}
	var names []string
	for _, output := range t.family.Outputs() {
		names = append(names, output.Name)
	}
	return names
}

// writePredictions gives ArviZ something identified to diagnose, since hidden units can swap places.
func (t *tree) writePredictions(group string) {
	rows := t.rows.AtMost(predictedRows)
	n, data, evaluator := rows.Len(), rows.Pack(t.spec), mlp.NewEvaluator(t.spec)
	mixture := t.family.Predictive([]float64{1})
	summarizer, heads, ofRow := predictive.NewSummarizer(mixture, nil), make([]float32, t.spec.Heads()*n), make([]float32, t.spec.Heads())
	writeVector(t.zarrStore, group, "probe_row", "probe_row", spreadIndices(t.rows.Len(), n))
	perDraw(t, path.Join(group, "prediction"), []axis{{"probe_row", n}}, func(to []float64, draws *chainlog.Draws, draw int) []float64 {
		evaluator.Heads(draws.At(draw), data, heads)
		for row, y := range rows.Y {
			for head := range ofRow {
				ofRow[head] = heads[head*n+row]
			}
			summarizer.Load(ofRow, rows.At(row).Conditions)
			to = append(to, summarizer.DrawMean(0, mixture.OutputOf(y)))
		}
		return to
	})
}

func (t *tree) writeStatistics() {
	sampler := t.manifest.Settings.Sampling.Sampler
	t.drawGroup("sample_stats", object{"sampler": sampler})
	statistic(t, "lp", func(d *chainlog.Draws, i int) float64 { return d.LogDensity[i] })
	statistic(t, "acceptance_rate", func(d *chainlog.Draws, i int) float64 { return d.Accept[i] })
	statistic(t, "step_size", func(d *chainlog.Draws, i int) float64 { return d.StepSize[i] })
	statistic(t, "n_steps", func(d *chainlog.Draws, i int) int32 { return d.Evaluations[i] })
	statistic(t, "diverging", func(d *chainlog.Draws, i int) bool { return d.Divergent[i] != 0 })
	if traits := sampler.Traits(); traits.Gradient && traits.Adjusted { // any other has no energy but its density
		statistic(t, "energy", func(d *chainlog.Draws, i int) float64 { return d.Energy[i] })
	}
	if sampler.Traits().Tree {
		statistic(t, "tree_depth", func(d *chainlog.Draws, i int) int32 { return d.TreeDepth[i] })
	}
}

func statistic[T element](t *tree, name string, value func(draws *chainlog.Draws, draw int) T) {
	perDraw(t, path.Join("sample_stats", name), nil, func(to []T, draws *chainlog.Draws, draw int) []T {
		return append(to, value(draws, draw))
	})
}

// writeLikelihood writes each row's term of the posterior, in the target's units and times the row's weight.
func (t *tree) writeLikelihood(n int) {
	rows, indices := t.rows.AtMost(n), spreadIndices(t.rows.Len(), n)
	jacobian := make([]float32, n)
	for row, y := range rows.Y {
		jacobian[row] = float32(t.family.LogJacobian(y))
	}
	data, evaluator, densities := rows.Pack(t.spec), mlp.NewEvaluator(t.spec), make([]float32, n)
	t.drawGroup("log_likelihood", object{"rows_in_posterior": t.rows.Len()})
	writeVector(t.zarrStore, "log_likelihood", "row", "row", indices)
	perDraw(t, "log_likelihood/y", []axis{{"row", n}}, func(to []float32, draws *chainlog.Draws, draw int) []float32 {
		evaluator.LogDensities(draws.At(draw), data, densities)
		for row := range densities {
			densities[row] = (densities[row] + jacobian[row]) * float32(rows.At(row).Weight)
		}
		return append(to, densities...)
	})

	writeColumns := func(group string, columns map[string]*[]float64) {
		maps.DeleteFunc(columns, func(_ string, values *[]float64) bool { return *values == nil })
		if len(columns) == 0 {
			return
		}
		t.group(group, object{})
		writeVector(t.zarrStore, group, "row", "row", indices)
		for name, values := range columns {
			writeVector(t.zarrStore, group, name, "row", *values)
		}
	}
	constant := rows.Columns()
	delete(constant, "y")
	writeColumns("observed_data", map[string]*[]float64{"y": &rows.Y})
	writeColumns("constant_data", constant)
}

func spreadIndices(n, most int) []int32 {
	var indices []int32
	for _, i := range pick.Spread(n, most) {
		indices = append(indices, int32(i))
	}
	return indices
}
