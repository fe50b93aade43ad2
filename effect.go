package warmchain

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/warmchain/warmchain/internal/answer/effect"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/terminal"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// EffectOptions say which effects are wanted: By, Against, At, Class, Each and Keep, as the effect command's flags do, and Threads.
type EffectOptions = effect.Options

// Effects lists a treatment's Effects, with sentences on what it Assumes, on Overlap, and any Warnings. Its JSON is that of effect --json.
type Effects = effect.Effects

// Estimate is the mean change in the outcome from giving one Level in place of Against: its Value, and a 90% interval from Low to High.
type Estimate = effect.Estimate

// Effect estimates what the model's [Options].Treatment does to the rows of data, which need neither it nor the target.
func (m *Model) Effect(ctx context.Context, data Table, options EffectOptions) (*Effects, error) {
	request, encoded, err := m.effectRequest(ctx, data, options)
	if err != nil {
		return nil, public(err)
	}
	effects, err := request.Over(ctx, encoded)
	if err != nil {
		return nil, public(err)
	}
	warnOf(data, effects)
	return effects, nil
}

// EffectCSV writes each row's own effects, as effect --each does. What they assume goes to the notes of data.
func (m *Model) EffectCSV(ctx context.Context, out io.Writer, data Table, options EffectOptions) error {
	options.Each = true
	request, encoded, err := m.effectRequest(ctx, data, options)
	if err != nil {
		return public(err)
	}
	effects, err := request.WriteCSV(ctx, terminal.Guard(out), encoded)
	if err == nil {
		data.tell(slices.Concat(effects.Assumes, effects.Overlap))
		warnOf(data, effects)
	}
	return public(err)
}

func warnOf(data Table, effects *Effects) {
	for _, warning := range effects.Warnings {
		data.tell([]string{predict.WarningPrefix + warning})
	}
}

func (m *Model) effectRequest(ctx context.Context, data Table, options EffectOptions) (*effect.Request, *predict.Encoded, error) {
	request, err := effect.NewRequest(m.engine, options)
	if err = cmp.Or(err, run.CheckThreads(options.Threads)); err != nil {
		return nil, nil, err
	}
	opened, err := data.open()
	if err != nil {
		return nil, nil, err
	}
	encoded, err := request.Read(ctx, opened)
	if err == nil {
		data.tell(encoded.Notes)
	}
	return request, encoded, err
}
