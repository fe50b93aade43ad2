package dataset

import (
	"math"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// A new level's name travels in its category's first feature, which would otherwise be 0, as a negative multiple of NameStep.
// That is too small to matter to a reader that takes no notice of it.
const (
	NameStep = 1.0 / (1 << 22)
	// LevelNames bounds the multiples.
	LevelNames = 1 << 15
)

// nameOf is the first feature of a label that training did not have.
func (c *coder) nameOf(text string) float64 {
	if !c.namesLevels {
		return 0
	}
	return -NameStep * (1 + math.Mod(-NewName(meaning(cell.Parse(text))), LevelNames-1))
}

func newInput(c *coder, s *store) input {
	in := input{coder: c, store: s}
	if c.Kind != kindCategory {
		return in
	}
	in.levels, in.names = c.levels.ofLabels(s.labels), map[int]float64{}
	for code, level := range in.levels {
		if level == unseenLevel {
			in.names[code] = c.nameOf(s.labels[code])
		}
	}
	return in
}
