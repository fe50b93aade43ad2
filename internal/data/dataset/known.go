package dataset

import (
	"cmp"
	"context"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Read is the package's Read for a table whose columns the schema has already typed. The frame has them in the schema's order.
// Of the options, only Time and those for reading take effect: the others must agree with the schema.
func (s *Schema) Read(ctx context.Context, data, test *table.Reader, options Options) (*Frame, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	roles, err := s.roles(options)
	if err != nil {
		return nil, err
	}
	f := &Frame{roles: roles, task: s.Task}
	f.shares.group, f.shares.time = s.Group != nil, s.Time != nil
	if f.data, err = s.read(ctx, f, data, options, true); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.checkClasses(f.data), f.checkComplete(roles.group, "group"), f.checkComplete(roles.time, "time")); err != nil {
		return nil, err
	}
	if options.Share {
		f.dropCopies()
	}
	if test != nil {
		f.test, err = s.read(ctx, f, test, options, false)
	}
	return f, err
}

func (s *Schema) names() []string {
	names := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		names[i] = c.Name
	}
	return names
}

// timeAndSeries are the places of those columns, or −1 and nil.
func (s *Schema) timeAndSeries() (time int, series []int) {
	if s.Time == nil {
		return -1, nil
	}
	if s.Series != nil {
		for _, name := range s.Series.Columns {
			series = append(series, s.named(name))
		}
	}
	return s.named(s.Time.Column), series
}

// roles are the schema's own, with a time column if the options name one.
func (s *Schema) roles(o Options) (r roles, err error) {
	names := newIndex(heading{source: "the earlier run", names: s.names()})
	r = roles{
		target: s.position(kindTarget), group: s.position(kindGroup),
		ignored: make([]bool, len(s.Columns)), quantities: map[int]*quantity{},
	}
	r.time, r.series = s.timeAndSeries()
	differs := func(flag fault.Option, value string) error {
		return fault.Input("%s %s is not how the run of {from} was fitted, and its columns keep their uses: drop %[1]s, or drop {from}", flag, cell.Quote(value))
	}
	for i, q := range quantities {
		at := s.position(q.kind)
		if at >= 0 {
			r.quantities[at] = &quantities[i]
		}
		if name := q.option(o); name != "" && !slices.Contains(names.matches(name), at) {
			return r, differs(fault.Option(q.kind), name)
		}
	}
	for _, role := range []struct {
		flag  fault.Option
		given []string
		holds func(at int) bool
	}{
		{"target", []string{o.Target}, func(at int) bool { return at == r.target }},
		{"group", []string{o.Group}, func(at int) bool { return at >= 0 && at == r.group }},
		{"time", []string{o.Time}, func(at int) bool {
			return at >= 0 && (s.Time == nil || at == r.time) && slices.Contains([]Kind{kindNumber, kindDate, kindClock, kindDuration, kindIgnored}, s.Columns[at].Kind)
		}},
		{"series", o.Series, func(at int) bool { return slices.Contains(r.series, at) }},
		{"ignore", o.Ignore, func(at int) bool { return at < 0 || at != r.target && s.Columns[at].width() == 0 }},
		{"categorical", o.Categorical, func(at int) bool {
			return at < 0 || s.Columns[at].Kind == kindCategory || s.Columns[at].width() == 0 && (at != r.target || s.Task == Classification)
		}},
	} {
		for _, name := range role.given {
			absent := map[fault.Option]bool{"group": r.group < 0, "time": r.time < 0, "series": r.series == nil}[role.flag]
			if name != "" && (name != None || !absent) && !role.holds(append(names.matches(name), -1)[0]) {
				return r, differs(role.flag, name)
			}
		}
	}
	if r.treatment, err = s.keptTreatment(o.Treatment, names); err != nil {
		return r, err
	}
	if cmp.Or(o.Task, s.Task) != s.Task {
		return r, differs("task", string(o.Task))
	}
	if o.Time != "" && r.time < 0 && (o.Time != None || names.matches(None) != nil) {
		r.time, err = names.find(o.Time)
	}
	return r, err
}

// read loads one file. The columns that decide a split are needed only in the file that is split.
func (s *Schema) read(ctx context.Context, f *Frame, reader *table.Reader, options Options, toSplit bool) (*body, error) {
	r, h := f.roles, headingOf(reader)
	h.dialect.DateOrder = options.DateOrder
	names, err := lineUp(h, s.names(), r.target)
	if err != nil {
		return nil, err
	}
	b := newBody(names.heading, len(s.Columns))
	for i, column := range s.Columns {
		measured, labels := column.width() > 0 && column.Kind != kindCategory, slices.Concat(column.Levels, column.Rare)
		switch {
		case i == r.target && s.Task == Classification:
			labels = s.Classes
		case i == r.target:
			measured, column = true, measuredAs(column, true).Column
		case r.quantities[i] != nil:
			measured, column = true, r.quantities[i].coder(column).Column
		case column.width() == 0 && i != r.group && !slices.Contains(r.series, i) && (!toSplit || i != r.time):
			continue
		}
		in, err := names.field(&coder{Column: column})
		switch {
		case err != nil:
			return nil, err
		case in.at < 0 && (r.quantities[i] != nil && r.quantities[i].need == optional || i == r.group) && !toSplit:
			continue
		case in.at < 0:
			return nil, names.absent(column.Name, "the run of {from} has")
		}
		b.track(i, in.at, !measured && i != r.time)
		stored := b.columns[i]
		stored.unlimited = i == r.group
		stored.isLabel = func(word string) bool {
			return h.dialect.RealNulls || slices.Contains(labels, word) || slices.Contains(options.KeepLabels, word)
		}
		if measured {
			stored.like, stored.kind, stored.written = in, column.Kind, column.Written
		}
	}
	if toSplit {
		s.warnOfNewColumns(b, options.Ignore)
	}
	if err := f.load(ctx, b, reader); err != nil {
		return nil, err
	}
	return b, b.settleLike(options.DateOrder)
}

func (s *Schema) warnOfNewColumns(b *body, ignored []string) {
	known := newIndex(heading{names: slices.Concat(s.names(), ignored)})
	if added := slices.DeleteFunc(slices.Clone(b.names), func(name string) bool { return known.matches(name) != nil }); len(added) > 0 {
		b.warnings = append(b.warnings, b.source+": the run of --from has no column "+list(added, 5)+", so the model cannot use it: for that, drop --from")
	}
}

// checkClasses refuses a class for which the earlier network has no output.
func (s *Schema) checkClasses(b *body) error {
	if s.Task != Classification {
		return nil
	}
	classes := newLevels(s.Classes, nil, false).ofLabels(b.target.labels)
	for _, row := range b.rows {
		if code := int(b.target.at(row)); classes[code] == unseenLevel {
			return b.target.errorAt(example{b.line(row), b.target.labels[code]},
				"is a class that the run of {from} does not have (it has %s): correct the label, or drop {from}", list(s.Classes, 10))
		}
	}
	return nil
}
