package report

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/model/mlp"
)

// A reader tells a column's value in a scaled row, which is all that a run keeps. It scales the values
// in question too, and compares them.
type reader struct {
	own    []int // the inputs that are made from the column alone
	scaled func(value float64) []float32
	key    []byte
}

func (s *subject) examples() [][]float64 {
	return slices.Collect(slices.Chunk(s.problem.Rows.Examples, len(s.manifest.Schema.Features())))
}

// inputsOf lists the network's inputs that are made from some features, and from no others.
func (s *subject) inputsOf(start, end int) (inputs []int) {
	for i, in := range s.problem.Inputs {
		if in.Feature >= start && in.Feature < end && in.Terms == nil {
			inputs = append(inputs, i)
		}
	}
	return inputs
}

func (s *subject) newReader(f feature) *reader {
	set, features := s.manifest.Schema.Setter(f.Name), make([]float64, len(s.manifest.Schema.Features()))
	return &reader{own: s.inputsOf(f.start, f.end), scaled: func(value float64) []float32 {
		x := make([]float32, s.spec.Inputs)
		set(value, features)
		s.problem.Inputs.Apply(features, x)
		return x
	}}
}

// keyOf is the same for rows that have the same value. It is valid until the next call.
func (r *reader) keyOf(row []float32) []byte {
	r.key = r.key[:0]
	for _, input := range r.own {
		r.key = binary.LittleEndian.AppendUint32(r.key, math.Float32bits(row[input]+0))
	}
	return r.key
}

// levels are those of a category, or the two values of a boolean or of a number that is 0 or 1.
type levels struct {
	*reader
	names []string
	// byKey lacks the levels that the network cannot tell from another.
	byKey map[string]int
}

func levelNames(f feature) []string {
	switch {
	case f.Kind == "boolean":
		return f.Words()
	case f.Binary:
		return []string{"0", "1"}
	}
	return f.Levels
}

func (s *subject) levelsOf(f feature) levels {
	l, seen := levels{s.newReader(f), levelNames(f), map[string]int{}}, map[string]bool{}
	for level := range len(l.names) + min(len(f.Rare), 1) {
		key := string(l.keyOf(l.scaled(float64(level))))
		if delete(l.byKey, key); !seen[key] && level < len(l.names) {
			l.byKey[key] = level
		}
		seen[key] = true
	}
	return l
}

// of is −1 for a gap, and for a rare or new level.
func (l levels) of(row []float32) int {
	if level, ok := l.byKey[string(l.keyOf(row))]; ok {
		return level
	}
	return -1
}

// commonest lists, in the column's order, the levels that most of the rows have.
func (l levels) commonest(rows mlp.Rows) []int {
	counts := make([]int, len(l.names))
	for row := range rows.Len() {
		if level := l.of(rows.Row(row)); level >= 0 {
			counts[level]++
		}
	}
	return slices.DeleteFunc(commonest(counts, mostLevels), func(level int) bool { return counts[level] == 0 })
}
