package predict

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	// A table's one total is simulated in so many worlds, and each of several in so many.
	worldsOfOne, worldsOfEach = 8192, 2048
	// mostTotals, with each class's count as one, bounds the memory of the worlds.
	mostTotals = 2 * mostGroups
	// smallestTotalTail leaves a few worlds beyond a quantile.
	smallestTotalTail = 0.001
)

// The columns of a total that are not among its Names.
const (
	ClassColumn = "class"
	RowsColumn  = "rows"
)

// Total is the predicted sum of some rows' outcomes or, for a classifier, the number of them that are of one class.
type Total struct {
	// Value is the rows' value in the column that they were grouped by, and Class is empty for regression.
	Value, Class string
	// Mean and SD are NaN if the rows have none, which is so only for Student-t noise with a transform.
	Mean, SD float64
	// Quantiles and Above are in the order asked for.
	Quantiles, Above []float64
	Rows             int
}

// Numbers are in the order of Totals.Names.
func (t *Total) Numbers() []float64 {
	return slices.Concat([]float64{t.Mean, t.SD}, t.Quantiles, t.Above)
}

// Totals adds up the rows of one table.
type Totals struct {
	// Names are those of a Total's Numbers.
	Names []string
	// Hold, if set, is told the bytes that the totals take as they grow, and may refuse them.
	Hold func(size int) error

	engine    *Engine
	asked     Asked
	by        string
	spellings spellings
	adder     *model.Adder
	byValue   map[string]*predictive.Total
	ofRow     []*predictive.Total // for the part that is being read
	flagged   int
}

// NewTotals checks what was asked for. by, unless it is empty, names a column whose values each get a total.
func (e *Engine) NewTotals(asked Asked, by string, threads int) (*Totals, error) {
	if asked.Quantiles == nil {
		asked.Quantiles = []float64{0.05, 0.95}
	}
	names, err := quantileNames(asked.Quantiles)
	above := new(Layout) // a count of a class can be above a value too
	const perRow = "is about single rows, so it does not go with a total"
	err = cmp.Or(err, above.addAbove(asked.Above),
		fault.Unless(asked.Samples == 0, "{samples} "+perRow),
		fault.Unless(asked.Simulate == 0, "{simulate} "+perRow),
		fault.Unless(asked.Threshold == nil, "{threshold} "+perRow),
		fault.Unless(!slices.ContainsFunc(asked.Quantiles, func(p float64) bool { return min(p, 1-p) < smallestTotalTail }),
			"the quantiles of a total are simulated, and must be from %v to %v", smallestTotalTail, 1-smallestTotalTail))
	if err != nil {
		return nil, err
	}
	return &Totals{
		Names: slices.Concat([]string{"mean", "sd"}, names, above.Names), engine: e, asked: asked, by: by,
		spellings: newSpellings(e.model.Schema, by), adder: e.model.NewAdder(asked.Seed, threads), byValue: map[string]*predictive.Total{},
	}, nil
}

// AddTable adds the rows of t, whose target is not read, and returns notes for the user.
func (s *Totals) AddTable(ctx context.Context, t Table) (notes []string, err error) {
	defer func() { _ = t.Close() }()
	encoder, err := s.engine.encoder(t)
	column := -1
	if err == nil && s.by != "" {
		column, err = dataset.FindColumn(t.Reader, s.by, "by")
	}
	if err != nil {
		return nil, err
	}
	t.Need(func(at int) bool { return encoder.GivesFeatures(at) || at == column })
	w := s.engine.borrow()
	defer w.release()
	var warnings []string
	for first := true; ; first = false {
		record, err := t.Next()
		if errors.Is(err, io.EOF) && !fault.IsInput(err) {
			break
		} else if err != nil {
			return nil, err
		}
		if _, holds := setApart(encoder, record, first); holds != "" {
			if len(warnings) < oddRowsNamed {
				warnings = append(warnings, fmt.Sprintf("%s: line %d looks like a row of %s, so it was left out", t.Name(), record.Line, holds))
			}
			continue
		}
		value := ""
		if column >= 0 {
			value = record.Fields[column]
		}
		if err = w.addUnlabelled(encoder, record); err == nil {
			err = s.place(ctx, w, value)
		}
		if err != nil {
			return nil, err
		}
	}
	own, err := s.finish(ctx, w, t.Name())
	return withWarnings(append(t.Notes(), own...), slices.Concat(t.Warnings(), encoder.Warnings(), warnings)), err
}

// AddRows is AddTable for maps of values, as Engine.Rows takes them.
func (s *Totals) AddRows(ctx context.Context, rows []map[string]any) (notes []string, err error) {
	w := s.engine.borrow()
	defer w.release()
	for i, row := range rows {
		value, err := s.valueIn(row)
		if err == nil {
			err = w.addValues(row)
		}
		if err != nil {
			return nil, atRow(i, err)
		}
		if err := s.place(ctx, w, value); err != nil {
			return nil, err
		}
	}
	return s.finish(ctx, w, "the list")
}

func (s *Totals) valueIn(row map[string]any) (string, error) {
	if s.by == "" {
		return "", nil
	}
	keys := slices.Sorted(maps.Keys(row))
	at := findName(keys, s.by)
	if at < 0 {
		return "", fmt.Errorf("there is no column %s to add up by", cell.Quote(s.by))
	}
	value, ok := spell(row[keys[at]], nil)
	if !ok {
		return "", notAValue(keys[at], row[keys[at]])
	}
	return value, nil
}

// place gives the worker's last row to the total of a value.
func (s *Totals) place(ctx context.Context, w *worker, text string) error {
	value := s.spellings.valueOf(text)
	if s.byValue[value] == nil {
		total, err := s.newTotal()
		if err != nil {
			return err
		}
		s.byValue[strings.Clone(value)] = total
	}
	if slices.ContainsFunc(w.rows[len(w.rows)-1].flags, stretched) {
		s.flagged++
	}
	if s.ofRow = append(s.ofRow, s.byValue[value]); len(w.batch.X) < evaluationInputs && len(s.ofRow) < evaluationRows {
		return nil
	}
	return s.addPart(ctx, w)
}

func (s *Totals) newTotal() (*predictive.Total, error) {
	const bytesPerWorld = 8
	m, worlds := s.engine.mixture, worldsOfOne
	if s.by != "" {
		worlds = worldsOfEach
	}
	if most := min(mostGroups, mostTotals/m.Outputs()); len(s.byValue) >= most {
		return nil, fault.Input("{by} %s has more than %d values: name a column with fewer", cell.Quote(s.by), most)
	}
	if s.Hold != nil {
		if err := s.Hold((len(s.byValue) + 1) * m.Outputs() * (worlds*bytesPerWorld + 2*bytesPerNumber*len(s.Names))); err != nil {
			return nil, err
		}
	}
	return predictive.NewTotal(m, worlds), nil
}

func (s *Totals) addPart(ctx context.Context, w *worker) error {
	err := s.adder.Add(ctx, w.batch, func(row int) *predictive.Total { return s.ofRow[row] })
	w.clear()
	s.ofRow = s.ofRow[:0]
	return err
}

func (s *Totals) finish(ctx context.Context, w *worker, source string) (notes []string, err error) {
	if err := cmp.Or(s.addPart(ctx, w), fault.Unless(len(s.byValue) > 0, "%s has no rows to add up", source)); err != nil {
		return nil, err
	}
	if s.flagged > 0 {
		notes = append(notes, fmt.Sprintf("rows with a value that was missing, unseen or out of range: %d. A prediction of each row flags them", s.flagged))
	}
	if s.adder.Wild > 0 {
		notes = append(notes, fmt.Sprintf("%srows whose mean the transform has made wild: %d. Read the quantiles, and not the mean or the sd", WarningPrefix, s.adder.Wild))
	}
	return notes, nil
}

// List has the totals in the order of their values, and then of the classes.
func (s *Totals) List() (list []Total) {
	classes := s.engine.model.Schema.Classes
	for _, value := range inOrder(slices.Collect(maps.Keys(s.byValue))) {
		sum := s.byValue[value]
		for output := range s.engine.mixture.Outputs() {
			total, worlds := Total{Value: value, Rows: sum.Rows()}, sum.Worlds(output)
			if total.Mean, total.SD = sum.Moments(output); len(classes) > 0 {
				total.Class = classes[output]
			}
			for _, p := range s.asked.Quantiles {
				total.Quantiles = append(total.Quantiles, worlds.Quantile(p))
			}
			for _, limit := range s.asked.Above {
				_, atMost := worlds.CDF(limit)
				total.Above = append(total.Above, 1-atMost)
			}
			list = append(list, total)
		}
	}
	return list
}

// TextNames are those of the columns that come before the numbers, and Texts gives a Total's.
func (s *Totals) TextNames() []string {
	own := s.Texts(&Total{Class: ClassColumn})
	if s.by != "" {
		own[0] = distinctFrom([]string{s.by}, slices.Concat(own[1:], s.Names, []string{RowsColumn}))[0]
	}
	return own
}

// Texts are a total's value, if there is a column to add up by, and any class.
func (s *Totals) Texts(t *Total) (texts []string) {
	if s.by != "" {
		texts = append(texts, t.Value)
	}
	if s.engine.mixture.Classes() > 0 {
		texts = append(texts, t.Class)
	}
	return texts
}

// CSV has a line for each total.
func (s *Totals) CSV() []byte {
	text := Header(nil, slices.Concat(s.TextNames(), s.Names, []string{RowsColumn}))
	for _, total := range s.List() {
		text = EndLine(AppendNumbers(AppendTexts(text, s.Texts(&total)...), append(total.Numbers(), float64(total.Rows))...))
	}
	return text
}
