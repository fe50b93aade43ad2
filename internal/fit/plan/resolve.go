package plan

import (
	"cmp"
	"errors"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// Options are the choices of a user, as the public Options document them. A zero asks for the default.
// Each part has a file of its own, with its checks, its defaults and the settings that it gives.
type Options struct {
	TableOptions
	NetworkOptions
	TrainingOptions
	SamplingOptions
	WorkOptions
	Preset string
	Seed   uint64
	// Runs is set for a study.
	Runs *int
	// From names a run to continue. Origin is that run, once it has been read.
	From   string
	Origin *Origin
}

// presetPaper fills what is unset from Appendix A.3 of the paper.
const presetPaper = "paper"

// Plan is all that is decided before a run's first task.
type Plan struct {
	Settings Settings
	// Design has the network of Settings.
	Design          Design
	Notes, Warnings []string
}

// Measure says what a time budget can buy for a plan whose counts are still open.
type Measure func(Plan) (Resources, error)

// Check finds every mistake that shows without the table, so that none waits for it to be read.
func (o Options) Check() error {
	return errors.Join(
		o.checkTable(), o.checkNetwork(), o.checkTraining(), o.checkSampling(), o.checkWork(), o.checkStudy(), o.checkFrom(),
		fault.OneOf("preset", o.Preset, presetPaper),
	)
}

// Resolve turns options into a plan for a split table, or says why they cannot be run. It reads no
// file and no clock: only measure does, which is called if there is a Budget.
func Resolve(options Options, data *dataset.Dataset, measure Measure) (Plan, error) {
	rows := CountRows(data)
	if err := cmp.Or(options.Check(), options.checkStudyRows(rows)); err != nil {
		return Plan{}, err
	}
	if options.Origin != nil {
		return options.resolveFrom(data, measure)
	}
	var notes []string
	if options.linearSuffices(data) {
		options.Hidden, options.Prior, notes = []int{}, priorLearned, []string{linearNote}
	}
	o := options.withDefaults(rows)
	families, err := o.families(data)
	if err != nil {
		return Plan{}, err
	}
	for i := range families {
		families[i].Monotone = o.constrained()
		if families[i].Open = !o.paper(); data.Schema.Time != nil {
			families[i].Settings = families[i].Freed()
		}
	}
	design, err := o.design(data, families[0])
	if err != nil {
		return Plan{}, err
	}
	p := Plan{Settings: o.settings(design.Network, families, rows), Design: design, Notes: notes, Warnings: o.warningsAbout(data, design)}
	p.Warnings = append(p.Warnings, o.idleConstraints(data.Schema)...)
	if len(families) > 1 {
		p.Settings.Cells = likelihood.NewCells(targets(surveyed(data)).Outcomes)
	}
	given := p.Settings.Counts.Length
	switch {
	case o.Runs != nil:
		p.Settings.Counts = options.studyCounts(design.Network, families, rows)
	case o.Budget > 0:
		have, err := measure(p)
		if err != nil {
			return Plan{}, err
		}
		p.Settings.Counts = Fill(p.Settings, have)
	default:
		p.Settings.Counts, p.Settings.Plateau = o.countsByEffort(p.Settings, rows), o.plateau(p.Settings.Network)
		p.Settings.MostStretch = mostStretch(p.Settings, given, rows)
	}
	p.Settings.fillVariantLengths(given, rows)
	for _, variant := range p.Settings.Variants {
		if err := cmp.Or(variant.Network.Validate(), p.Settings.CheckSize(variant.Network)); err != nil {
			return Plan{}, err
		}
	}
	return p, cmp.Or(p.Settings.CheckSize(design.Network), p.Settings.checkCuts(), p.Settings.Sampling.check(design.Network.Dim()))
}

// withDefaults fills every choice but the counts. docs/benchmarks/accuracy.md has the evidence for them.
func (o Options) withDefaults(rows RowCounts) Options {
	o.defaultNetwork(rows)
	o.defaultTraining()
	o.defaultSampling(rows)
	return o
}

// settings are those of filled options, with Open for each count that is not set.
func (o Options) settings(network mlp.Spec, families []likelihood.Choice, rows RowCounts) Settings {
	settings := Settings{Seed: o.Seed, Network: network, Study: o.Runs != nil, ChooseDraws: o.choosesDraws()}
	o.setTraining(&settings, rows)
	o.setVariants(&settings, families, rows)
	o.setSampling(&settings, rows)
	return settings
}

func (o Options) paper() bool { return o.Preset == presetPaper }

func valueOr[T any](pointer *T, fallback T) T {
	if pointer == nil {
		return fallback
	}
	return *pointer
}
