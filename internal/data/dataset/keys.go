package dataset

import (
	"hash/fnv"
	"math"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const mostKeyColumns = 4

// A Key numbers the groups or the series of a table.
type Key struct {
	Columns []string `json:"columns"`
	// Names has each one's label in each of the columns, in sorted order. A gap is "".
	Names [][]string `json:"names"`
	// Traits are the columns that are the same in all the rows of a group.
	Traits []string `json:"traits,omitempty"`
}

// codes are a row's label in each column of a key.
type codes [mostKeyColumns]int32

// codesAt counts a gap, and a column that the file lacks, as −1.
func (b *body) codesAt(columns []int, row int32) (c codes) {
	for i, at := range columns {
		if c[i] = -1; b.columns[at] != nil && !math.IsNaN(b.columns[at].at(row)) {
			c[i] = int32(b.columns[at].at(row))
		}
	}
	return c
}

func (b *body) labelsOf(columns []int, c codes) []string {
	labels := make([]string, len(columns))
	for i, at := range columns {
		if c[i] >= 0 {
			labels[i] = b.columns[at].labels[c[i]]
		}
	}
	return labels
}

func (f *Frame) learnKey(s *Schema, columns []int, rows []int32) *Key {
	key, found := new(Key), map[codes]bool{}
	for _, at := range columns {
		key.Columns = append(key.Columns, s.Columns[at].Name)
	}
	for _, row := range rows {
		if c := f.data.codesAt(columns, row); !found[c] {
			found[c], key.Names = true, append(key.Names, f.data.labelsOf(columns, c))
		}
	}
	slices.SortFunc(key.Names, slices.Compare)
	return key
}

// A keyFinder gives the feature of a Key. It matches labels as a category does.
type keyFinder struct {
	*Key
	levels []levels
	places map[codes]int
	// at has the columns' places in a new table, or −1.
	at []int
}

func newKeyFinder(key *Key) *keyFinder {
	k := &keyFinder{Key: key, places: make(map[codes]int, len(key.Names))}
	for i := range key.Columns {
		labels := make([]string, len(key.Names))
		for place, name := range key.Names {
			labels[place] = name[i]
		}
		slices.Sort(labels)
		k.levels = append(k.levels, newLevels(slices.Compact(labels), nil, false))
	}
	for place, name := range key.Names {
		k.places[k.codesOf(name)] = place
	}
	return k
}

func (k *keyFinder) codesOf(labels []string) (c codes) {
	for i, text := range labels {
		if cell.Parse(text).Kind == cell.Missing && math.IsNaN(levelOf(k.levels[i], text)) {
			text = ""
		}
		c[i] = int32(k.levels[i].ofLabels([]string{text})[0])
	}
	return c
}

// find returns the place of a known name, or else a negative number that stands for the name.
func (k *keyFinder) find(labels []string) float64 {
	if place, known := k.places[k.codesOf(labels)]; known {
		return float64(place)
	}
	meanings := make([]string, len(labels))
	for i, text := range labels {
		meanings[i] = meaning(cell.Parse(text))
	}
	return NewName(meanings...)
}

// NewName is a negative whole number that the texts decide, and that float32 holds exactly.
func NewName(texts ...string) float64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(strings.Join(texts, "\x00")))
	return -1 - float64(hash.Sum64()%(1<<24-3))
}

// read takes a row that names no group for a new group of its own.
func (k *keyFinder) read(record table.Record, isGroup bool) float64 {
	labels := make([]string, len(k.at))
	for i, at := range k.at {
		if at >= 0 {
			labels[i] = record.Fields[at]
		}
	}
	if isGroup && math.IsNaN(levelOf(k.levels[0], labels[0])) {
		return NewName(record.Fields...)
	}
	return k.find(labels)
}

// keysOf gives the features of the schema's keys for some rows of a file.
func (s *Schema) keysOf(b *body, rows []int32) (features [][]float32) {
	for _, key := range s.Keys() {
		var columns []int
		for _, name := range key.Columns {
			columns = append(columns, s.named(name))
		}
		finder, found, values := newKeyFinder(key), map[codes]float32{}, make([]float32, len(rows))
		for i, row := range rows {
			c := b.codesAt(columns, row)
			value, known := found[c]
			if key == s.Group && c[0] < 0 {
				value = -1 - float32(row%(1<<24-3))
			} else if !known {
				value = float32(finder.find(b.labelsOf(columns, c)))
				found[c] = value
			}
			values[i] = value
		}
		features = append(features, values)
	}
	return features
}
