package dataset

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Split says how many rows to hold out: a count if 1 or more, else a fraction, and none if 0.
type Split struct {
	TestSize       float64 `json:"test_size"`
	ValidationSize float64 `json:"validation_size"`
	Seed           uint64  `json:"seed"`
	// LearnsTest says that the model takes in the held-out rows once they have judged it.
	LearnsTest bool `json:"-"`
}

func (s Split) check() error {
	for i, size := range []float64{s.TestSize, s.ValidationSize} {
		if !(size >= 0 && size <= maxRows) || size > 1 && size != math.Trunc(size) {
			return fault.Input("%s %v is not a size: give a whole number of rows, a fraction below 1, or 0 for none",
				[]fault.Option{"test-size", "val-size"}[i], size)
		}
	}
	if s.TestSize < 1 && s.ValidationSize < 1 && s.TestSize+s.ValidationSize >= 1 {
		return fault.Input("{test-size} %v and {val-size} %v leave no rows for training: lower them", s.TestSize, s.ValidationSize)
	}
	return nil
}

func rowsFor(size float64, total int) int {
	if size >= 1 || size == 0 {
		return int(size)
	}
	return max(1, int(math.Round(size*float64(total))))
}

// Split holds out test and validation rows, and learns the encoding from the rest.
func (f *Frame) Split(split Split) (*Dataset, error) {
	if f.test != nil {
		split.TestSize = 0
	}
	if err := split.check(); err != nil {
		return nil, err
	}
	training := func(n int) int { return n - rowsFor(split.TestSize, n) - rowsFor(split.ValidationSize, n) }
	if err := f.checkEnough(training, "lower {test-size} and {val-size}"); err != nil {
		return nil, err
	}
	units := f.HoldOutOrder(f.Units(), split.Seed, "split")
	validationRows := rowsFor(split.ValidationSize, f.Rows())
	test, units := f.holdOut(units, rowsFor(split.TestSize, f.Rows()), 1+min(validationRows, 1), split.Seed)
	validation, units := f.holdOut(units, validationRows, 1, split.Seed)
	return f.Assemble(units, validation, test, split, f.learn)
}

// Fold makes fold k of folds, counted from 0, the test part, and cuts the validation part from the rest.
// With a time column, the rows are cut into folds+1 periods, and period k+1 is tested on those before it.
// With groups as well, some of those are tested whole.
func (f *Frame) Fold(k, folds int, split Split) (*Dataset, error) {
	split.TestSize = 0
	switch {
	case f.test != nil:
		return nil, fault.Input("cross-validation makes its own test rows: leave out {test}")
	case folds < 2:
		return nil, fault.Input("{folds} %d is too few: give 2 or more", folds)
	case k < 0 || k >= folds:
		return nil, fmt.Errorf("there is no fold %d among %d", k, folds)
	}
	if err := split.check(); err != nil {
		return nil, err
	}
	units, byTime := f.Units(), f.roles.time >= 0
	if len(units) < folds || byTime && len(units) == folds {
		return nil, fault.Input("%s has %s, too few for %d folds: lower {folds}", f.data.source, f.countUnits(len(units)), folds)
	}
	training := func(n int) int {
		rest := n - (n+folds-1)/folds
		if byTime {
			rest = n / (folds + 1)
		}
		return rest - rowsFor(split.ValidationSize, rest)
	}
	if err := f.checkEnough(training, "change {folds} or lower {val-size}"); err != nil {
		return nil, err
	}
	var test, rest []Unit
	if byTime {
		test, rest = period(units, k, folds)
		var groups []Unit
		groups, rest = f.TakeGroups(rest, min(size(test), size(rest)/3), random.Key(split.Seed, "folds", k), nil)
		test = append(groups, test...)
	} else {
		test, rest = f.deal(units, k, folds, split.Seed)
	}
	rest = f.HoldOutOrder(rest, split.Seed, "fold validation", k)
	validation, rest := f.holdOut(rest, rowsFor(split.ValidationSize, size(rest)), 1, split.Seed)
	split.TestSize = 1
	return f.Assemble(rest, validation, test, split, f.learn)
}

// checkEnough says how many rows are needed, if there are too few. training gives the training rows among n.
func (f *Frame) checkEnough(training func(n int) int, advice fault.Phrase) error {
	if training(f.Rows()) >= minTrainRows {
		return nil
	}
	needed := max(f.Rows(), minTrainRows)
	for needed < maxRows && training(needed) < minTrainRows {
		needed++
	}
	if advice = ", or " + advice; f.Rows() < minTrainRows {
		advice = " (30 or more is better)"
	}
	return fault.Input("%s has %s, and at least %d rows are needed to leave %d for training: add rows%s",
		f.data.source, count(f.Rows(), "usable row"), needed, minTrainRows, advice)
}

// Unit is rows that stay together: a group, the rows of one moment, or a row and its copies.
type Unit []int32

func size(units []Unit) int {
	n := 0
	for _, u := range units {
		n += len(u)
	}
	return n
}

func flatten(parts ...[]Unit) (rows []int32) {
	for _, units := range parts {
		rows = slices.Grow(rows, size(units))
		for _, u := range units {
			rows = append(rows, u...)
		}
	}
	slices.Sort(rows)
	return rows
}

// Units cuts the rows into units: in order of time if there is a time column, else of first appearance.
func (f *Frame) Units() []Unit {
	rows := f.data.rows
	together := func(int32, int32) bool { return false }
	at := f.roles.time
	if at < 0 {
		at = f.roles.group
	}
	if at >= 0 || f.originals != nil {
		key := func(row int32) float64 {
			if original, isCopy := f.originals[row]; isCopy {
				return float64(original)
			}
			return float64(row)
		}
		if at >= 0 { // copies share their group and their time
			key = f.data.columns[at].at
		}
		rows = slices.Clone(rows)
		slices.SortFunc(rows, func(a, b int32) int { return cmp.Or(cmp.Compare(key(a), key(b)), cmp.Compare(a, b)) })
		together = func(a, b int32) bool { return key(a) == key(b) }
	}
	units, start := make([]Unit, 0, len(rows)), 0
	for end := 1; end <= len(rows); end++ {
		if end == len(rows) || !together(rows[start], rows[end]) {
			units, start = append(units, rows[start:end]), end
		}
	}
	return units
}

func (f *Frame) countUnits(n int) string {
	switch {
	case f.roles.group >= 0 && f.roles.time < 0:
		return count(n, "group") + " in column " + cell.Quote(f.data.columns[f.roles.group].name)
	case f.roles.time >= 0:
		return count(n, "different time") + " in column " + cell.Quote(f.data.columns[f.roles.time].name)
	}
	return count(n, "usable row")
}

// strata shuffles the units and sorts them by class, which for a group is that of its first row.
func (f *Frame) strata(units []Unit, stream *rand.Rand) [][]Unit {
	stream.Shuffle(len(units), func(i, j int) { units[i], units[j] = units[j], units[i] })
	if f.task == Regression {
		return [][]Unit{units}
	}
	var strata [][]Unit
	place := map[float64]int{}
	for _, u := range units {
		class := f.data.target.at(u[0])
		if _, ok := place[class]; !ok {
			place[class], strata = len(strata), append(strata, nil)
		}
		strata[place[class]] = append(strata[place[class]], u)
	}
	return strata
}

// HoldOutOrder orders units so that the first ones are those to hold out: the latest, or a random
// run in which the classes keep their shares however long it is.
func (f *Frame) HoldOutOrder(units []Unit, seed uint64, purpose string, path ...int) []Unit {
	if f.roles.time >= 0 {
		slices.Reverse(units)
		return units
	}
	strata := f.strata(units, random.New(seed, purpose, path...))
	if len(strata) == 1 {
		return strata[0]
	}
	// Each class is spread evenly over [0, 1), but for one unit that is put last and so stays in training.
	taken := make([]int, len(strata))
	due := func(c int) float64 {
		if left := len(strata[c]) - taken[c]; left <= 1 {
			return float64(2 - left)
		}
		return (float64(taken[c]) + 0.5) / float64(len(strata[c]))
	}
	for i := range units {
		next := 0
		for c := range strata {
			if due(c) < due(next) {
				next = c
			}
		}
		units[i] = strata[next][taken[next]]
		taken[next]++
	}
	return units
}

// Take cuts off the leading units that come nearest to so many rows, but at least one, and leaves spare units.
func Take(units []Unit, rows, spare int) (taken, rest []Unit) {
	n := 0
	for have := 0; have < rows && n < len(units)-spare && (n == 0 || len(units[n]) <= 2*(rows-have)); n++ {
		have += len(units[n])
	}
	return units[:n], units[n:]
}

// deal gives each unit in turn, class by class and the largest first, to the fold with the fewest rows.
func (f *Frame) deal(units []Unit, k, folds int, seed uint64) (test, rest []Unit) {
	sizes, dealt := make([]int, folds), 0
	for _, stratum := range f.strata(units, random.New(seed, "folds")) {
		if f.roles.group >= 0 {
			slices.SortStableFunc(stratum, func(a, b Unit) int { return len(b) - len(a) })
		}
		for _, u := range stratum {
			fold := dealt % folds
			if f.roles.group >= 0 {
				fold = slices.Index(sizes, slices.Min(sizes))
			}
			sizes[fold] += len(u)
			if dealt++; fold == k {
				test = append(test, u)
			} else {
				rest = append(rest, u)
			}
		}
	}
	return test, rest
}

// period returns period k+1 of folds+1 that have about the same number of rows, and all before it.
func period(units []Unit, k, folds int) (test, before []Unit) {
	later, left := units, size(units)
	for i := range k + 2 {
		periods := folds + 1 - i
		test, later = Take(later, (left+periods-1)/periods, periods-1)
		left -= size(test)
	}
	return test, units[:len(units)-len(later)-len(test)]
}
