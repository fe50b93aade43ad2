package predict

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/warmchain/warmchain/internal/dataset"
	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/predictive"
	"github.com/warmchain/warmchain/internal/table"
	"github.com/warmchain/warmchain/internal/table/cell"
)

// evaluationInputs is about how many scaled values are read before they are scored, in whole blocks.
const evaluationInputs = 1 << 19

// evaluation gathers a table's labelled rows, a part at a time.
type evaluation struct {
	*worker
	source  string
	encoder *dataset.Encoder
	weights []float64

	unlabelled, unseen, flagged, outside int
}

// Evaluate scores the labelled rows of t in flat memory, and returns notes for the user.
func (e *Engine) Evaluate(ctx context.Context, t Table, threads int) (scores predictive.Scores, notes []string, err error) {
	defer func() { _ = t.Close() }()
	v := evaluation{worker: e.borrow(), source: t.Name()}
	defer v.release()
	target := cell.Quote(e.model.Schema.Target)
	if v.encoder, err = e.encoder(t); err != nil {
		return scores, nil, err
	}
	if !v.encoder.HasTarget() {
		return scores, nil, fault.Input("%s has no column %s, the target: scores need it; for rows without it, use predict", v.source, target)
	}
	var tally predictive.Tally
	reader := &dataset.WithoutTotals{Reader: t.Reader}
	for more := true; more; {
		if more, err = v.readPart(ctx, reader); err != nil {
			return scores, nil, err
		}
		if err := e.model.Tally(ctx, &tally, model.Rows{X: v.x, Y: v.y, Weight: v.weights, Exposure: v.exposure}, threads); err != nil {
			return scores, nil, err
		}
	}
	if scores = tally.Scores(e.mixture); scores.Rows == 0 {
		return scores, nil, fault.Input("%s has no row to score: each needs a value of %s that the model can predict, and a weight above 0", v.source, target)
	}
	return scores, withWarnings(append(reader.Notes(), v.notes()...), append(t.Warnings(), v.encoder.Warnings()...)), nil
}

func (v *evaluation) readPart(ctx context.Context, reader *dataset.WithoutTotals) (more bool, err error) {
	v.clear()
	v.weights = v.weights[:0]
	for len(v.x) < evaluationInputs || len(v.y)%model.BlockRows != 0 {
		record, err := reader.Borrow()
		if errors.Is(err, io.EOF) && !fault.IsInput(err) {
			return false, nil
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = v.addLabelled(record)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (v *evaluation) addLabelled(record table.Record) error {
	flags, err := v.encoder.Encode(record, v.encoded)
	if err != nil {
		return err
	}
	target := v.model.Schema.Target
	y, known, err := v.encoder.Target(record)
	switch {
	case err != nil:
		return err
	case !known && slices.Contains(flags, "unseen:"+target):
		v.unseen++
		return nil
	case !known:
		v.unlabelled++
		return nil
	case v.mixture.Classes == 0 && v.mixture.Target.Check(y) != nil:
		return fault.Input("%s, line %d, column %s: a model fitted with --transform %s cannot produce %v: correct or remove the row",
			v.source, record.Line, cell.Quote(target), v.mixture.Target.Transform, y)
	}
	weight, err := v.encoder.Weight(record)
	if err != nil {
		return err
	}
	if err := v.scale(v.encoder, record); err != nil {
		return err
	}
	if v.mixture.Outside(y) {
		v.outside++
	}
	v.y, v.weights, v.flagged = append(v.y, y), append(v.weights, weight), v.flagged+min(len(flags), 1)
	return nil
}

func (v *evaluation) notes() []string {
	var notes []string
	for _, count := range []struct {
		rows int
		what string
	}{
		{v.unlabelled, "left out for having no target"},
		{v.unseen, "left out for having a class that training did not have, which flatters the scores"},
		{v.outside, "scored as all but impossible, for a target that the " + string(v.model.Spec.Likelihood) + " likelihood cannot produce"},
		{v.flagged, "scored with a value that was missing, unseen or far out of range"},
	} {
		if count.rows > 0 {
			notes = append(notes, fmt.Sprintf("%s: rows %s: %d", v.source, count.what, count.rows))
		}
	}
	return notes
}
