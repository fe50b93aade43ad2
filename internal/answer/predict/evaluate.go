package predict

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// A part of a table is scored once it has about so many scaled values or so many rows, in whole blocks.
const evaluationInputs, evaluationRows = 1 << 19, 1 << 13

// Breakdown says what to give beside a table's scores.
type Breakdown struct {
	// By names a column whose values, or bands of them for a number, each get their own scores.
	By string
	// Worst is the number of worst rows to list, and Keep names columns to show with them.
	Worst     int
	Keep      []string
	Threshold *float64
}

// evaluation gathers a table's labelled rows, a part at a time.
type evaluation struct {
	*worker
	source   string
	encoder  *dataset.Encoder
	labeller labeller

	// These have one entry for each row of the part. The records hold the kept fields.
	records []table.Record
	scored  []predictive.Scored

	mixture predictive.Mixture
	total   predictive.Tally
	targets predictive.Ranking
	groups  groups
	worst   worst

	unlabelled, unseen, flagged, outside int
}

// Evaluate scores the labelled rows of t, and returns notes for the user. Only groups and lifetimes make its memory grow with the table.
func (e *Engine) Evaluate(ctx context.Context, t Table, asked Breakdown, threads int) (_ *Evaluation, notes []string, err error) {
	defer func() { _ = t.Close() }()
	v := evaluation{worker: e.borrow(), source: t.Name(), mixture: e.mixture}
	defer v.release()
	if err := v.start(t, asked); err != nil {
		return nil, nil, err
	}
	reader := &dataset.WithoutTotals{Reader: t.Reader}
	for more := true; more; {
		if more, err = v.readPart(ctx, reader); err == nil {
			err = v.scorePart(ctx, threads)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	result := &Evaluation{Scores: v.total.Scores(v.mixture), Groups: v.groups.scores(v.mixture)}
	if result.Scores.Rows == 0 {
		return nil, nil, fault.Input("%s has no row to score: each needs a value of %s that the model can predict, and a weight above 0",
			v.source, cell.Quote(e.model.Schema.Target))
	}
	if result.Constant = bestConstant(v.targets.Ranks(), result.Scores); v.mixture.Classes() == 2 {
		result.Class = e.model.Schema.Classes[v.mixture.Rarer()]
	}
	if result.Scores.Lifetimes {
		result.Constant = predictive.NoScores(false)
		result.Constant.Lifetimes, result.Constant.Rows, result.Constant.IntegratedBrier = true, result.Scores.Rows, v.total.KaplanMeierBrier(v.mixture)
	}
	result.Worst, err = v.worst.describe(ctx, e.model, threads)
	return result, withWarnings(append(reader.Notes(), v.notes()...), append(t.Warnings(), v.encoder.Warnings()...)), err
}

func (v *evaluation) start(t Table, asked Breakdown) (err error) {
	v.labeller, err = v.newLabeller(asked.Threshold)
	err = cmp.Or(err, fault.InRange("worst", asked.Worst, mostWorst),
		fault.Unless(len(asked.Keep) == 0 || asked.Worst > 0, "{keep} names columns to show with the worst rows: ask for those with {worst}"))
	if err != nil {
		return err
	}
	if v.encoder, err = v.Engine.encoder(t); err != nil {
		return err
	}
	if err := v.encoder.Unscorable(); err != nil {
		return err
	}
	if !v.encoder.HasTarget() {
		return fault.Input("%s has no column %s, the target: scores need it; for rows without it, use predict", v.source, cell.Quote(v.model.Schema.Target))
	}
	v.mixture.FirstIsRarer = v.mixture.Classes() == 2 && v.Rarer() == 0
	v.worst.most = asked.Worst
	if v.worst.kept, v.worst.names, err = keptColumns(t.Reader, asked.Keep); err == nil && asked.By != "" {
		err = v.groups.open(t.Reader, asked.By, v.model.Schema)
	}
	t.Need(func(at int) bool {
		return v.encoder.Scores(at) || slices.Contains(v.worst.kept, at) || asked.By != "" && at == v.groups.column
	})
	return err
}

// scorePart sums in the blocks that model.Tally does, so that a fit's test rows get the same scores here.
func (v *evaluation) scorePart(ctx context.Context, threads int) error {
	rows := v.batch
	v.scored = slices.Grow(v.scored[:0], v.batch.Len())[:v.batch.Len()]
	if err := v.model.ScoreEach(ctx, rows, threads, v.scored); err != nil {
		return err
	}
	var block predictive.Tally
	for i, weight := range rows.Weight {
		if row := &v.scored[i]; weight > 0 {
			row.Label = v.labeller.label(&row.Summary)
			block.Add(&v.mixture, row, weight)
			v.targets.Add(row.Y, weight, true)
			v.groups.add(i, &v.mixture, row, weight)
			v.worst.offer(v.model, v.records[i], rows.Slice(i, i+1), row)
		}
		if (i+1)%model.BlockRows == 0 || i+1 == rows.Len() {
			v.total.Merge(block)
			block = predictive.Tally{}
		}
	}
	return nil
}

func (v *evaluation) readPart(ctx context.Context, reader *dataset.WithoutTotals) (more bool, err error) {
	v.clear()
	v.records = v.records[:0]
	v.groups.startPart()
	for len(v.batch.X) < evaluationInputs && v.batch.Len() < evaluationRows || v.batch.Len()%model.BlockRows != 0 {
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
	case v.mixture.Target.Check(y) != nil:
		return fault.Input("%s, line %d, column %s: a model fitted with {transform} %s cannot produce %v: correct or remove the row",
			v.source, record.Line, cell.Quote(target), v.mixture.Target.Transform, y)
	}
	weight, err := v.encoder.Weight(record)
	if err != nil {
		return err
	}
	if err := cmp.Or(v.scale(v.encoder, record, y, weight), v.groups.place(record)); err != nil {
		return err
	}
	v.records = append(v.records, keptFields(record, v.worst.kept))
	if v.mixture.Outside(y) {
		v.outside++
	}
	v.flagged += min(len(flags), 1)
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
		{v.flagged, "scored with a value that was missing, unseen or out of range"},
	} {
		if count.rows > 0 {
			notes = append(notes, fmt.Sprintf("%s: rows %s: %d", v.source, count.what, count.rows))
		}
	}
	return notes
}
