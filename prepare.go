package warmchain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/dataset"
	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/kernel"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/pipeline"
	"github.com/warmchain/warmchain/internal/plan"
	"github.com/warmchain/warmchain/internal/predictive"
	"github.com/warmchain/warmchain/internal/scaling"
	"github.com/warmchain/warmchain/internal/table"
)

// readFrame reads the table, and the test table if there is one.
func (o *Options) readFrame(ctx context.Context) (*dataset.Frame, error) {
	data, err := openTable(o.Data, o.DataReader, o.Read)
	if err != nil {
		return nil, err
	}
	defer func() { _ = data.Close() }()
	var test *table.Reader
	if o.Test != "" {
		if test, err = table.Open(o.Test, o.Read); err != nil {
			return nil, err
		}
		defer func() { _ = test.Close() }()
	}
	frame, err := dataset.Read(ctx, data, test, dataset.Options{
		Target: o.Target, Ignore: o.Ignore, Categorical: o.Categorical, Weight: o.Weight,
		Group: o.Group, Time: o.Time, Task: dataset.Task(o.Task), DateOrder: o.DateOrder,
	})
	if err == nil {
		o.note("%s: %d rows; %s", o.source(), frame.Rows(), data.Dialect())
	}
	return frame, err
}

func (o *Options) source() string { return sourceName(o.Data) }

func (o *Options) split() dataset.Split {
	return dataset.Split{TestSize: valueOr(o.TestSize, heldOutShare), ValidationSize: valueOr(o.ValidationSize, heldOutShare), Seed: o.Seed}
}

// prepared is a run that is fully checked and planned, and not yet on disk.
type prepared struct {
	manifest *pipeline.Manifest
	rows     *pipeline.Rows
	budget   *pipeline.Budget
}

// prepare finds whatever is wrong with the data and the options together, before anything is written.
func (o Options) prepare(data *dataset.Dataset, started time.Time) (*prepared, error) {
	o = o.withDefaults(data.Train.Len())
	target, err := o.fitTarget(data)
	if err != nil {
		return nil, err
	}
	manifest := &pipeline.Manifest{
		Version: Version(), Kernel: kernel.Name(), Source: o.source(),
		Schema: data.Schema, Target: target, Warnings: o.warningsAbout(data),
	}
	features := len(data.Schema.Features())
	manifest.Inputs = scaling.Identity(features)
	if valueOr(o.Standardize, true) {
		manifest.Inputs = scaling.Standard(data.Train, features)
	}
	rows := pipeline.NewRows(data, manifest.Inputs, target)
	manifest.Baseline, err = pipeline.NewBaseline(rows, o.SampleOn == onTrainAndValidation, o.network(data, features, target), target)
	if err != nil {
		return nil, err
	}
	if o.Inputs != inputsStandard {
		manifest.Inputs = scaling.Shaped(manifest.Inputs, data.Train, o.shaping(data, target))
		rows = pipeline.NewRows(data, manifest.Inputs, target)
	}
	manifest.Settings = o.settings(o.network(data, manifest.Inputs.Width(), target), data.Train.Len())
	if err := manifest.Settings.Network.Validate(); err != nil {
		return nil, err
	}
	run := &prepared{manifest: manifest, rows: rows}
	run.planCounts(&o, started)
	manifest.Prepared = pipeline.SpanSince(started)
	return run, nil
}

func (p *prepared) planCounts(o *Options, started time.Time) {
	settings := &p.manifest.Settings
	rows := p.rows.Sampled(settings.SampleOnValidation).Len()
	have := plan.Resources{Seconds: cmp.Or(o.Effort, 1) * plan.Allowance(rows), Costs: plan.NominalCosts(*settings, rows)}
	if o.Budget > 0 {
		p.budget = &pipeline.Budget{Start: started, Total: o.Budget, Threads: o.threads(), Given: settings.Counts}
		have = p.budget.Resources(*settings, p.rows)
	}
	settings.Counts = plan.Fill(*settings, have)
}

// start writes the run's folder.
func (p *prepared) start(o *Options) (*pipeline.Run, error) {
	if err := p.manifest.Settings.CheckSize(); err != nil {
		return nil, err
	}
	for _, cut := range o.Cuts {
		if chains := p.manifest.Settings.Counts.Chains; cut.Chain < 0 || cut.Chain >= chains || cut.Warmup < 0 || cut.Steps < 1 {
			return nil, fault.Input("--cuts has %d:%d:%d, but the chains are 0 to %d, and each takes at least one step", cut.Chain, cut.Warmup, cut.Steps, chains-1)
		}
	}
	run, err := pipeline.Create(o.Out, o.Force, p.manifest, p.rows, nil)
	if err == nil {
		run.Budget = p.budget
	}
	return run, err
}

func (o *Options) fitTarget(data *dataset.Dataset) (predictive.Target, error) {
	if data.Schema.Task == dataset.Classification {
		return predictive.Target{Scale: 1, SD: 1}, require(
			o.Likelihood == string(mlp.Gaussian) && o.Noise == 0 && o.Transform == "" && o.BestEpoch != byRMSE,
			"%s holds classes, and --likelihood, --noise, --transform and --best-epoch rmse are for regression: drop them, or set --task regression", o.Target)
	}
	domain := predictive.Target{Transform: o.Transform, Scale: 1, SD: 1}
	for _, part := range []*dataset.Part{data.Train, data.Validation, data.Test} {
		source := o.source()
		if part == data.Test {
			source = cmp.Or(o.Test, source)
		}
		for row, y := range part.Y {
			if err := domain.Check(y); err != nil {
				return domain, fault.Input("%s, line %d, column %q: %w", source, part.Lines[row], data.Schema.Target, err)
			}
		}
	}
	return predictive.FitTarget(data.Train.Y, data.Train.Weight, predictive.TargetOptions{
		Transform: o.Transform, Robust: o.Likelihood == string(mlp.StudentT), Standardize: valueOr(o.Standardize, true),
	})
}

func (o *Options) shaping(data *dataset.Dataset, target predictive.Target) scaling.Shaping {
	var shaping scaling.Shaping
	for _, feature := range data.Schema.Features() {
		shaping.Indicator = append(shaping.Indicator, feature.Indicator)
	}
	if o.Inputs == inputsRamped && data.Schema.Task == dataset.Regression {
		for _, y := range data.Train.Y {
			shaping.Target = append(shaping.Target, target.Standardize(y))
		}
	}
	return shaping
}

func (o *Options) warningsAbout(data *dataset.Dataset) []string {
	warnings := slices.Clone(data.Warnings)
	if data.OutlierWarning != "" && o.Likelihood != string(mlp.StudentT) {
		warnings = append(warnings, data.OutlierWarning)
	}
	if data.Validation.Len() == 0 && o.Init != initPrior {
		warnings = append(warnings, "there are no validation rows, so the networks are tuned and selected on their training rows")
	}
	if size := math.Hypot(stat.MeanStdDev(data.Train.Y, nil)); !valueOr(o.Standardize, true) && o.Transform == "" &&
		data.Schema.Task == dataset.Regression && size > 100*o.PriorSD {
		warnings = append(warnings, fmt.Sprintf("%s is about %.3g in size, and with --standardize=false the prior expects weights of about %g: "+
			"drop that flag, or raise --prior-sd", o.Target, size, o.PriorSD))
	}
	if weights := data.Train.Weight; weights != nil {
		if mean := stat.Mean(weights, nil); mean < 0.5 || mean > 2 {
			warnings = append(warnings, fmt.Sprintf("a weight of 2 counts as two rows, and %s averages %.3g: "+
				"if its values are only relative, divide them by that, or the model will misjudge its own uncertainty", o.Weight, mean))
		}
	}
	return warnings
}
