package refit

import (
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/data/dataset"
)

// Use is the part of an earlier split that a row was in. The lower, the more the earlier run has seen of it.
type Use uint8

// The uses.
const (
	Trained Use = iota
	Validated
	Tested
	unmet
)

// History recognises the rows of an earlier run by their contents, so their order and their file's form do not matter.
type History struct {
	// Key stands for a row, given its features under the earlier schema and its target.
	Key func(features []float64, y float64) uint64
	// Rows counts the rows of each key and use.
	Rows map[uint64][unmet]int32
}

// Add records one row.
func (h *History) Add(key uint64, use Use) {
	if h.Rows == nil {
		h.Rows = map[uint64][unmet]int32{}
	}
	counts := h.Rows[key]
	counts[use]++
	h.Rows[key] = counts
}

// claim strikes off one row with this key, if there is one whose use is below the given one.
func (h *History) claim(key uint64, below Use) Use {
	counts := h.Rows[key]
	for use := range below {
		if counts[use] > 0 {
			counts[use]--
			h.Rows[key] = counts
			return use
		}
	}
	return unmet
}

// Tally compares a table's rows with those of an earlier run.
type Tally struct {
	// Seen rows were training or validation rows then. Lost counts those of that kind that the table lacks.
	Seen, Tested, New, Lost int
}

// Recall finds out what each row was used for, and uses up the history.
// It takes from a test file the rows that were moved there from the earlier run's training or validation rows.
func (t *Table) Recall(history History) (Tally, error) {
	var found [unmet + 1]int
	var repeated []uint64
	err := t.frame.EachRow(t.earlier, func(row int32, features []float64, y float64) {
		key := history.Key(features, y)
		use := history.claim(key, unmet)
		if t.frame.Copies() > 0 && history.Rows[key] != [unmet]int32{} {
			repeated = append(repeated, key)
		}
		t.uses = append(append(t.uses, make([]Use, int(row)-len(t.uses))...), use) // unusable rows leave gaps
		found[use]++
	})
	if err != nil {
		return Tally{}, err
	}
	for _, key := range repeated { // copies that the earlier run kept are no loss
		delete(history.Rows, key)
	}
	t.tally = Tally{Seen: found[Trained] + found[Validated], Tested: found[Tested], New: found[unmet]}
	for _, counts := range history.Rows {
		t.tally.Lost += int(counts[Trained] + counts[Validated])
	}
	return t.tally, t.frame.DropTestRows(t.earlier, "that the run of --from was fitted to", func(features []float64, y float64) bool {
		return history.claim(history.Key(features, y), Tested) != unmet
	})
}

// Split follows Recall. Rows keep their parts as far as the sizes allow, and none that the earlier run saw is a test row.
func (t *Table) Split(split dataset.Split) (*dataset.Dataset, error) {
	wanted, validationRows, err := t.frame.Sizes(split)
	if err != nil {
		return nil, err
	}
	test, rest := t.holdOut(wanted, split.Seed)
	validation, train := dataset.Take(rest, validationRows, 1)
	tested := len(slices.Concat(test...))
	split.TestSize = float64(tested)
	d, err := t.frame.Assemble(train, validation, test, split, t.inherit)
	if err != nil {
		return nil, err
	}
	d.Notes = append(d.Notes, fmt.Sprintf("rows: %d that the earlier run was fitted to, %d that it was tested on, and %d new", t.tally.Seen, t.tally.Tested, t.tally.New))
	if lost := t.tally.Lost; lost > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s lacks %s that the run of --from was fitted to. An edited row looks like a new one, so no new row is held out for testing; "+
			"if the table has only the new rows, add the old ones, or the model will forget them", t.frame.Source(), plain.Count(lost, "row")))
	}
	if float64(tested) < math.Floor(0.9*float64(wanted)) {
		said := &d.Warnings
		if split.LearnsTest { // nobody asked for a number of them
			said = &d.Notes
		}
		*said = append(*said, fmt.Sprintf("there are %s and not %d, since only rows that the run of --from has not seen can be held out", plain.Count(tested, "test row"), wanted))
	}
	return d, nil
}

// holdOut takes the test units, and returns the others with those first that suit validation best.
func (t *Table) holdOut(rows int, seed uint64) (test, rest []dataset.Unit) {
	f := t.frame
	useOf := func(u dataset.Unit) Use {
		least := unmet
		for _, row := range u {
			use := t.uses[row]
			if use == unmet && t.tally.Lost > 0 {
				use = Trained
			}
			least = min(least, use)
		}
		return least
	}
	if f.ByTime() {
		groups, latest := f.TakeGroups(f.HoldOutOrder(f.Units(), seed, "split"), rows, seed, func(u dataset.Unit) bool { return useOf(u) >= Tested })
		unseen := 0
		for unseen < len(latest) && useOf(latest[unseen]) >= Tested {
			unseen++
		}
		test, _ = dataset.Take(latest[:unseen], rows-len(slices.Concat(groups...)), 0)
		return append(groups, test...), latest[len(test):]
	}
	var byUse [unmet + 1][]dataset.Unit
	for _, u := range f.Units() {
		use := useOf(u)
		byUse[use] = append(byUse[use], u)
	}
	for use, units := range byUse {
		byUse[use] = f.HoldOutOrder(units, seed, "split", use)
	}
	test, unseen := dataset.Take(slices.Concat(byUse[Tested], byUse[unmet]), rows, 0)
	return test, slices.Concat(byUse[Validated], unseen, byUse[Trained])
}
