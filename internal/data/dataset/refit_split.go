package dataset

import (
	"math"
	"slices"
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
func (q *Refit) Recall(history History) (Tally, error) {
	f := q.frame
	q.uses = make([]Use, f.data.lines.len)
	var found [unmet + 1]int
	err := q.eachKey(f.data, history, func(row int32, key uint64) {
		q.uses[row] = history.claim(key, unmet)
		found[q.uses[row]]++
	})
	q.tally = Tally{Seen: found[Trained] + found[Validated], Tested: found[Tested], New: found[unmet]}
	for _, counts := range history.Rows {
		q.tally.Lost += int(counts[Trained] + counts[Validated])
	}
	if err != nil || f.test == nil {
		return q.tally, err
	}
	moved := map[int32]bool{}
	err = q.eachKey(f.test, history, func(row int32, key uint64) {
		if history.claim(key, Tested) != unmet {
			moved[row] = true
		}
	})
	if len(moved) > 0 {
		f.test.rows = slices.DeleteFunc(f.test.rows, func(row int32) bool { return moved[row] })
		f.test.warnings = append(f.test.warnings, f.test.source+": left out "+count(len(moved), "test row")+" that the run of --from was fitted to")
	}
	return q.tally, err
}

func (q *Refit) eachKey(b *body, history History, visit func(row int32, key uint64)) error {
	earlier := &Dataset{Schema: q.earlier}
	part, err := earlier.part(b, b.rows, q.earlier.coders(), "test")
	if err != nil {
		return err
	}
	features := make([]float64, q.earlier.width())
	for i, row := range part.rows {
		part.Features(i, features)
		visit(row, history.Key(features, part.Y[i]))
	}
	return nil
}

// Split follows Recall. Rows keep their parts as far as the sizes allow, and none that the earlier run saw is a test row.
func (q *Refit) Split(split Split) (*Dataset, error) {
	f := q.frame
	if f.test != nil {
		split.TestSize = 0
	}
	if err := split.check(); err != nil {
		return nil, err
	}
	wanted := rowsFor(split.TestSize, f.Rows())
	test, rest := q.holdOut(wanted, split.Seed)
	validation, train := take(rest, rowsFor(split.ValidationSize, f.Rows()), 1)
	split.TestSize = float64(size(test))
	d, err := f.assemble(train, validation, test, split, q.inherit)
	if err != nil {
		return nil, err
	}
	d.note("rows: %d that the run of --from was fitted to, %d that it was tested on, and %d new", q.tally.Seen, q.tally.Tested, q.tally.New)
	if lost := q.tally.Lost; lost > 0 {
		d.warn("%s lacks %s that the run of --from was fitted to. An edited row looks like a new one, so no new row is held out for testing; "+
			"if the table has only the new rows, add the old ones, or the model will forget them", f.data.source, count(lost, "row"))
	}
	if float64(size(test)) < math.Floor(0.9*float64(wanted)) {
		d.warn("there are %s and not %d, since only rows that the run of --from has not seen can be held out", count(size(test), "test row"), wanted)
	}
	return d, nil
}

// holdOut takes the test units, and returns the others with those first that suit validation best.
func (q *Refit) holdOut(rows int, seed uint64) (test, rest []unit) {
	f := q.frame
	useOf := func(u unit) Use {
		least := unmet
		for _, row := range u {
			use := q.uses[row]
			if use == unmet && q.tally.Lost > 0 {
				use = Trained
			}
			least = min(least, use)
		}
		return least
	}
	if f.roles.time >= 0 {
		latest := f.holdOutOrder(f.units(), seed, "split")
		unseen := 0
		for unseen < len(latest) && useOf(latest[unseen]) >= Tested {
			unseen++
		}
		test, _ = take(latest[:unseen], rows, 0)
		return test, latest[len(test):]
	}
	var byUse [unmet + 1][]unit
	for _, u := range f.units() {
		use := useOf(u)
		byUse[use] = append(byUse[use], u)
	}
	for use, units := range byUse {
		byUse[use] = f.holdOutOrder(units, seed, "split", use)
	}
	test, unseen := take(slices.Concat(byUse[Tested], byUse[unmet]), rows, 0)
	return test, slices.Concat(byUse[Validated], unseen, byUse[Trained])
}
