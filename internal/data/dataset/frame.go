package dataset

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Frame is a table in memory, with its columns typed and its rows not yet split. It is safe for concurrent use.
type Frame struct {
	data, test  *body
	roles       roles
	task        Task
	guessedTask bool
	numberRare  bool
	// shares says which roles become a Structure, and assumed tells of those that the options did not name.
	shares  struct{ group, time bool }
	assumed []string
	// originals has the first of its kind for each copy that was kept.
	originals map[int32]int32
	copies    int
}

// Rows counts the usable rows, apart from those of a test file.
func (f *Frame) Rows() int { return len(f.data.rows) }

// Read loads data and, unless it is nil, a file of test rows. It does not close them.
func Read(ctx context.Context, data, test *table.Reader, options Options) (*Frame, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	names := newIndex(headingOf(data))
	roles, err := names.roles(options)
	if err != nil {
		return nil, err
	}
	f := &Frame{data: newBody(names.heading, len(names.names)), roles: roles, task: options.Task, numberRare: options.NumberRare}
	if options.Event != "" {
		f.task = Regression
	}
	if roles.categorical[roles.target] {
		f.task = cmp.Or(f.task, Classification)
	}
	if err := f.readData(ctx, data, names, options); err != nil {
		return nil, err
	}
	if options.Share {
		f.dropCopies()
	}
	if f.assume(options, names); f.roles.series != nil && f.roles.time < 0 {
		return nil, fault.Input("a series drifts through time, so {series} needs {time}: name the column of dates or periods")
	}
	if test != nil {
		if err := f.readTest(ctx, test, options.DateOrder); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *Frame) readData(ctx context.Context, reader *table.Reader, names index, options Options) error {
	b, r := f.data, f.roles
	isLabel := func(word string) bool {
		return b.dialect.RealNulls || slices.Contains(options.KeepLabels, word)
	}
	for i, name := range b.names {
		if r.ignored[i] && r.quantities[i] == nil && i != r.group && i != r.time {
			continue
		}
		if _, err := names.find(name); err != nil {
			return err
		}
		asLabels := r.categorical[i] || i == r.group
		if i == r.target {
			asLabels = f.task == Classification
		}
		b.track(i, i, asLabels)
		b.columns[i].unlimited, b.columns[i].isLabel = i == r.group, isLabel
		b.columns[i].mayDrop = r.isFeature(i) && !asLabels && i != r.time
	}
	if err := f.load(ctx, b, reader); err != nil {
		return err
	}
	c := b.conventions()
	for i, column := range b.columns {
		if column == nil {
			continue
		}
		kind, advice, err := f.kindOf(i)
		if err != nil {
			return err
		}
		if kind == kindDate {
			if err := b.undoSwaps(column); err != nil {
				return err
			}
		}
		c.order = cmp.Or(options.DateOrder, column.shownOrder())
		if err := cmp.Or(ctx.Err(), column.settle(kind, c, advice)); err != nil {
			return err
		}
		if kind == kindCategory {
			b.mergeSpellings(column, options.KeepLabels)
		}
		b.warnOfMixedZones(column)
	}
	b.noteGapWords()
	if err := b.keepUsable(); err != nil {
		return err
	}
	return cmp.Or(f.chooseTask(), f.checkComplete(r.group, "group"), f.checkComplete(r.time, "time"))
}

func (f *Frame) load(ctx context.Context, b *body, reader *table.Reader) error {
	b.target = b.columns[f.roles.target]
	for i, q := range f.roles.quantities {
		if b.columns[i] != nil {
			b.quantities[q.kind] = b.columns[i]
		}
	}
	return b.load(ctx, reader)
}

// kindOf types column i for its role, and says what else a user can do about a cell of another kind.
func (f *Frame) kindOf(i int) (kind Kind, advice fault.Phrase, err error) {
	column := f.data.columns[i]
	if q := f.roles.quantities[i]; q != nil {
		if kind, err = column.guessKind(false); kind == q.also && kind != "" {
			return kind, "", err
		}
		return kindNumber, "", nil
	}
	if i == f.roles.time {
		kind, err = column.timeKind()
		return kind, timeAdvice, err
	}
	if f.roles.isFeature(i) {
		if err := cmp.Or(column.readLimits(), column.readPeriods()); err != nil {
			return "", "", err
		}
	}
	kind, err = column.guessKind(i == f.roles.target && f.task == "")
	switch {
	case i != f.roles.target:
		return kind, "; if the column holds labels, name it in {categorical}", err
	case kind == kindDate && column.counts[cell.Date] == 0:
		kind = kindNumber // a target such as 20240131 is taken as it stands
	case kind == kindDate || kind == kindClock:
		return "", "", column.errorAt(column.firstOfKind[kind.cells()],
			"is a date or time, which cannot be the target: convert it to a number, or give {task classification}")
	case kind == kindDuration:
		if clock, _ := column.clockMeaning(); clock == eitherFirst { // settle reports the error
			return "", "", column.errorAt(column.firstOfForm[cell.EitherScale], eitherClock)
		}
	case kind == kindCategory && f.task == "" && slices.ContainsFunc(column.labels, isLimit) &&
		(column.counts[cell.Number] > column.counts[cell.Text] || !column.allNumbers(isWhole)):
		kind = kindNumber // so that settle tells of the limit
	case kind == kindBoolean && f.task != Regression:
		kind = kindCategory
	case kind == kindCategory && f.task == Regression:
		kind = kindNumber
	}
	return kind, "; if the target holds classes, give {task classification}", err
}

// chooseTask makes a target of text, or with two values, a classification.
func (f *Frame) chooseTask() error {
	target := f.data.target
	values := distinctValues(target, f.data.rows, max(2, len(target.labels)))
	if f.task == "" {
		f.task, f.guessedTask = Regression, true
		if target.kind == kindCategory || len(values) == 2 && target.kind != kindDuration {
			f.task = Classification
		}
	}
	if f.task == Regression {
		return nil
	}
	if target.kind != kindCategory {
		target.relabel()
	}
	if classes := len(values); classes > maxClasses || classes > manyLevels && 2*classes > f.Rows() {
		return fault.Input("%s: the target %s has %d different values in %d rows, too many to be classes "+
			"(the limit is %d, with two rows each on average): check {target} and {task}",
			target.source, cell.Quote(target.name), classes, f.Rows(), maxClasses)
	}
	return nil
}

// relabel turns a settled column of numbers into labels.
func (s *store) relabel() {
	codes := map[float64]float64{}
	for i := range s.values.len {
		stored := s.values.at(i)
		if math.IsNaN(*stored) {
			continue
		}
		if _, ok := codes[*stored]; !ok {
			codes[*stored] = float64(len(s.labels))
			s.labels = append(s.labels, cell.FormatNumber(*stored))
		}
		*stored = codes[*stored]
	}
	s.kind = kindCategory
}

// distinctValues collects the different values in some rows, and stops once it has more than most.
func distinctValues(s *store, rows []int32, most int) map[float64]bool {
	values := map[float64]bool{}
	for _, row := range rows {
		if values[s.at(row)] = true; len(values) > most {
			break
		}
	}
	return values
}

func (f *Frame) checkComplete(i int, role fault.Option) error {
	if i < 0 {
		return nil
	}
	column := f.data.columns[i]
	for _, row := range f.data.rows {
		if math.IsNaN(column.at(row)) {
			return fault.Input("%s, line %d, column %s: the value is missing, and %s needs one in every row: fill it in or remove the row",
				column.source, f.data.line(row), cell.Quote(column.name), role)
		}
	}
	return nil
}

// readTest reads the test file's columns as new rows are read for a model of the training file.
func (f *Frame) readTest(ctx context.Context, reader *table.Reader, order string) error {
	h := headingOf(reader)
	h.dialect.DateOrder = order
	names, err := lineUp(h, f.data.names, f.roles.target)
	if err != nil {
		return err
	}
	b := newBody(names.heading, len(f.data.names))
	for i, like := range f.data.columns {
		if !f.roles.isFeature(i) && i != f.roles.group && i != f.roles.target && f.roles.quantities[i] == nil || like == nil {
			continue
		}
		// Nothing is known of an empty column, and it will be dropped.
		column, asLabels := like.summary(), like.kind == kindCategory || like.counts[cell.Missing] == like.values.len
		in, err := names.field(&coder{Column: column})
		switch {
		case err != nil:
			return err
		case in.at < 0 && i == f.roles.target:
			return names.absent(like.name, "is the target")
		case in.at < 0 && f.roles.quantities[i] != nil && f.roles.quantities[i].need != optional:
			return names.absent(like.name, namedBy(fault.Option(f.roles.quantities[i].kind)))
		case in.at < 0:
			continue
		}
		b.track(i, in.at, asLabels)
		b.columns[i].unlimited, b.columns[i].isLabel = like.unlimited, like.hasLabel
		if !asLabels {
			b.columns[i].like = in
		}
	}
	if err := f.load(ctx, b, reader); err != nil {
		return err
	}
	f.test = b
	return b.settleLike(order)
}

// settleLike ends the reading of a file whose columns got their kinds from another.
// One that has no kind yet only orders the rows in time.
func (b *body) settleLike(order string) (err error) {
	for _, column := range b.columns {
		switch {
		case column == nil:
		case column.like != nil:
			column.tags, column.spelled, b.warnings = chunked[tag]{}, oddSpellings{}, append(b.warnings, column.like.warnings()...)
		case column.asLabels:
			if err = column.settle(kindCategory, conventions{}, ""); err == nil && column.unlimited {
				b.mergeSpellings(column, nil) // the other labels are matched to those of the model
			}
		default:
			c := b.conventions()
			c.order = cmp.Or(order, column.shownOrder())
			var kind Kind
			if kind, err = column.timeKind(); err == nil {
				err = column.settle(kind, c, timeAdvice)
			}
		}
		if err != nil {
			return err
		}
	}
	return b.keepUsable()
}

const timeAdvice = "; {time} needs dates or numbers"

// timeKind takes labels for dates, so that settle reports the first of them.
func (s *store) timeKind() (Kind, error) {
	if err := s.readPeriods(); err != nil {
		return "", err
	}
	kind, err := s.guessKind(false)
	if kind == kindCategory && s.counts[cell.Number] > s.counts[cell.Text] {
		return kindNumber, nil
	}
	if kind == kindCategory || kind == kindBoolean {
		return kindDate, nil
	}
	return kind, err
}

// hasLabel reports whether a settled column has kept a word such as NA as a label.
func (s *store) hasLabel(word string) bool {
	return s.kind == kindCategory && s.isLabel(word)
}

// lineUp indexes a file's columns. If neither it nor the training file has a header, they are matched by position,
// with or without the target: matching c1, c2, … by name would shift every column that follows an absent target.
func lineUp(h heading, trained []string, target int) (index, error) {
	if !h.dialect.NoHeader {
		return newIndex(h), nil
	}
	for i, name := range trained {
		if name != fmt.Sprintf("c%d", i+1) {
			return newIndex(h), nil
		}
	}
	switch len(h.names) {
	case len(trained):
	case len(trained) - 1:
		h.names = append(append([]string{}, trained[:target]...), trained[target+1:]...)
	default:
		return index{}, fault.Input("%s has no header and %s: give it the %d columns of the training file in order, "+
			"with or without the target (%s), or a header that names them", h.source, count(len(h.names), "column"), len(trained), trained[target])
	}
	return newIndex(h), nil
}
