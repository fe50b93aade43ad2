// Package dataset turns a table into numbers: it types the columns, splits the rows, and learns from the
// training rows alone how to encode each column as features.
package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Limits on what is fitted. docs/data.md lists them.
const (
	maxRows      = 50_000_000
	maxCells     = 250_000_000
	maxTextBytes = 256 << 20
	maxLabels    = 100_000 // different texts in one column
	maxClasses   = 200
	maxFeatures  = 20_000
	maxMagnitude = 1e100 // squares, and sums of them, stay finite
	minTrainRows = 10
)

// Task is the kind of target.
type Task string

// The tasks. The empty Task is chosen from the target.
const (
	Regression     Task = "regression"
	Classification Task = "classification"
)

// The orders of a date such as 01/02/2024.
const (
	dayFirst   = "dmy"
	monthFirst = "mdy"
)

// Options say what each column is for.
type Options struct {
	Target      string   `json:"target"`
	Ignore      []string `json:"ignore,omitempty"`
	Categorical []string `json:"categorical,omitempty"`
	Weight      string   `json:"weight,omitempty"`
	Exposure    string   `json:"exposure,omitempty"`
	Event       string   `json:"event,omitempty"`
	Group       string   `json:"group,omitempty"`
	Time        string   `json:"time,omitempty"`
	Series      []string `json:"series,omitempty"`
	Treatment   string   `json:"treatment,omitempty"`
	Task        Task     `json:"task,omitempty"`
	DateOrder   string   `json:"date_order,omitempty"`
	// KeepLabels are words such as NA that are labels, and not gaps, in a column of labels.
	KeepLabels []string `json:"keep_labels,omitempty"`
	// NumberRare tells a category's rare levels apart, for a model that can pool them itself.
	NumberRare bool `json:"number_rare,omitempty"`
	// Share gives groups and time a Structure. Without it they only decide the split. Assume finds those that are not named.
	Share, Assume bool `json:"-"`
}

func (o Options) check() error {
	switch {
	case o.Task != "" && o.Task != Regression && o.Task != Classification:
		return fault.Input("{task} %q is not known: use regression or classification", o.Task)
	case o.Event != "" && (o.Task == Classification || slices.Contains(o.Categorical, o.Target)):
		return fault.Input("{event} is for a target that is a time, and not for classes: drop it, or fit the time as a number")
	case !knownOrder(o.DateOrder):
		return fault.Input("{date-order} %q is not known: use dmy (day first) or mdy (month first)", o.DateOrder)
	case len(o.Series) > mostKeyColumns:
		return fault.Input("{series} names %d columns, and the limit is %d: join some into one", len(o.Series), mostKeyColumns)
	}
	return nil
}

func knownOrder(order string) bool { return order == "" || order == dayFirst || order == monthFirst }

// heading is the names of a table's columns, with what messages about them need.
type heading struct {
	source  string
	names   []string
	dialect table.Dialect
	leftOut func(name string) string // why the reader has left a column out; may be nil
	spare   string                   // an input that the table may lack
}

func headingOf(reader *table.Reader) heading {
	return heading{source: reader.Name(), names: reader.Columns(), dialect: reader.Dialect(), leftOut: reader.LeftOut}
}

// index finds columns by name, ignoring outer spaces, and case unless it tells two columns apart.
type index struct {
	heading
	exact, folded map[string][]int
}

func newIndex(h heading) index {
	x := index{h, map[string][]int{}, map[string][]int{}}
	for i, name := range h.names {
		name = cell.Clean(name)
		x.exact[name] = append(x.exact[name], i)
		x.folded[fold(name)] = append(x.folded[fold(name)], i)
	}
	return x
}

func fold(text string) string { return strings.ToLower(strings.ToUpper(text)) }

func (x index) matches(name string) []int {
	name = cell.Clean(name)
	if found := x.exact[name]; found != nil {
		return found
	}
	return x.folded[fold(name)]
}

// find returns the one column with a name, or -1 if there is none.
func (x index) find(name string) (int, error) {
	switch found := x.matches(name); len(found) {
	case 0:
		return -1, nil
	case 1:
		return found[0], nil
	default:
		return -1, fault.Input("%s: columns %d and %d are both named %s: rename or remove one",
			x.source, found[0]+1, found[1]+1, cell.Quote(name))
	}
}

// require is find for a column that must be there; why completes "which …".
func (x index) require(name string, why fault.Phrase) (int, error) {
	at, err := x.find(name)
	if err == nil && at < 0 {
		err = x.absent(name, why)
	}
	return at, err
}

func (h heading) absent(name string, why fault.Phrase) error {
	if h.leftOut != nil && h.leftOut(name) != "" {
		return fault.Input("%s: column %s, which %s, was left out: %s", h.source, cell.Quote(name), why, h.leftOut(name))
	}
	columns, advice := list(h.names, 20), fault.Phrase("")
	switch {
	case h.dialect.NoHeader && len(h.names) > 0:
		columns, advice = h.names[0]+" to "+h.names[len(h.names)-1], ", as it seems to have no header (if it has one, give {header yes})"
	case h.dialect.Separator != "" && len(h.names) == 1:
		advice = " (if it has more, give {separator}; if it has no header, {header no})"
	case h.dialect.NotUnicode:
		columns, advice = columns+" (read as "+h.dialect.Encoding, ": if they are garbled, give {encoding})"
	}
	return fault.Input("%s has no column %s, which %s. Its columns are %s%s", h.source, cell.Quote(name), why, columns, advice)
}

// list quotes the first few of some names.
func list(names []string, most int) string {
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, cell.Quote(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// roles is where Options point in one table. A role that is not given is -1.
type roles struct {
	target, group, time  int
	treatment            int
	quantities           map[int]*quantity
	series               []int
	ignored, categorical []bool
}

// A namedRole is one that an option gives to one column.
type namedRole struct {
	at     *int
	name   string
	option fault.Option
	holds  *quantity
}

func (r *roles) named(o Options) []namedRole {
	named := []namedRole{{&r.target, o.Target, "target", nil}}
	for i, q := range quantities {
		named = append(named, namedRole{new(int), q.option(o), fault.Option(q.kind), &quantities[i]})
	}
	return append(named, namedRole{&r.group, o.Group, "group", nil}, namedRole{&r.time, o.Time, "time", nil})
}

func (x index) roles(o Options) (roles, error) {
	r := roles{quantities: map[int]*quantity{}}
	if o.Target == "" {
		return r, fault.Input("name the column to predict with {target}. The columns of %s are %s", x.source, list(x.names, 20))
	}
	var err error
	if r.ignored, err = x.mark(o.Ignore, "ignore"); err != nil {
		return r, err
	}
	if r.categorical, err = x.mark(o.Categorical, "categorical"); err != nil {
		return r, err
	}
	taken := map[int]fault.Option{}
	for _, role := range r.named(o) {
		if *role.at = -1; role.name == "" || role.name == None && x.matches(None) == nil && (role.at == &r.group || role.at == &r.time) {
			continue
		}
		at, err := x.require(role.name, namedBy(role.option))
		if err != nil {
			return r, err
		}
		other := taken[at]
		switch {
		case role.option == "target" && r.ignored[at]:
			other = "ignore"
		case r.categorical[at] && role.option != "target" && role.option != "group":
			other = "categorical"
		}
		if other != "" {
			return r, fault.Input("%s and %s both name column %s: take it out of one", other, role.option, cell.Quote(role.name))
		}
		if *role.at, taken[at] = at, role.option; role.holds != nil {
			r.quantities[at] = role.holds
		}
	}
	return r, cmp.Or(x.findSeries(o.Series, &r, taken), x.findTreatment(o.Treatment, &r, taken))
}

func (x index) findSeries(names []string, r *roles, taken map[int]fault.Option) error {
	for _, name := range names {
		if name == None && x.matches(None) == nil {
			continue
		}
		at, err := x.require(name, namedBy("series"))
		if err != nil {
			return err
		}
		other := taken[at]
		if r.ignored[at] {
			other = "ignore"
		}
		if other != "" && other != "group" {
			return fault.Input("%s and {series} both name column %s: take it out of one", other, cell.Quote(name))
		}
		r.series, r.categorical[at], taken[at] = append(r.series, at), true, "series"
	}
	return nil
}

func namedBy(option fault.Option) fault.Phrase { return "{" + fault.Phrase(option) + "} names" }

func (x index) mark(names []string, option fault.Option) ([]bool, error) {
	marked := make([]bool, len(x.names))
	for _, name := range slices.DeleteFunc(slices.Clone(names), func(name string) bool { return cell.Clean(name) == "" }) {
		found := x.matches(name)
		if found == nil {
			return nil, x.absent(name, namedBy(option))
		}
		for _, at := range found {
			marked[at] = true
		}
	}
	return marked, nil
}

// isFeature reports whether column i may give features. A group has an effect instead.
func (r roles) isFeature(i int) bool {
	return !r.ignored[i] && i != r.target && r.quantities[i] == nil && i != r.group
}
