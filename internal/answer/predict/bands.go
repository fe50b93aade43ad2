package predict

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const (
	bandCount = 5
	// mostListed values of a number, such as the months, are each a group. More are put in bands.
	mostListed = 12
	// mostTallied leaves room, within mostGroups, for the new values of one more part of a table.
	mostTallied = 1000
)

// Bands cut a number's range. Each but the last has its highest value here.
type Bands []float64

// NewBands cuts sorted values at round numbers near their fifths. counts may be nil.
func NewBands(sorted, counts []float64) (b Bands) {
	const slack = 0.01
	if len(sorted) == 0 || !(sorted[0] < sorted[len(sorted)-1]) {
		return nil
	}
	distinct := slices.Compact(slices.Clone(sorted))
	place := func(level float64) int {
		at, _ := slices.BinarySearch(distinct, stat.Quantile(level, stat.Empirical, sorted, counts))
		return min(at, len(distinct)-2)
	}
	for band := 1; band < bandCount; band++ {
		level := float64(band) / bandCount
		b = append(b, plain.Roundest(distinct[place(level-slack)], distinct[place(level+slack)+1]))
	}
	slices.Sort(b)
	return slices.Compact(b)
}

// Of is the place of a value's band.
func (b Bands) Of(x float64) int {
	at, _ := slices.BinarySearch(b, x)
	return at
}

// Names has one for each band.
func (b Bands) Names(spell func(float64) string) []string {
	if len(b) == 0 {
		return []string{"all"}
	}
	names := []string{"up to " + spell(b[0])}
	for i, cut := range b[1:] {
		names = append(names, "over "+spell(b[i])+", to "+spell(cut))
	}
	return append(names, "over "+spell(b[len(b)-1]))
}

// measures has the values that are numbers, in order, if the column is to be put in bands.
func (g *groups) measures() (values []string, numbers []float64) {
	if len(g.levels) > 0 {
		return nil, nil
	}
	for _, value := range inOrder(slices.Collect(maps.Keys(g.byValue))) {
		if parsed := cell.Parse(value); parsed.Kind == cell.Number {
			values, numbers = append(values, value), append(numbers, parsed.Number)
		}
	}
	if g.power == nil && len(values) <= max(mostListed, len(g.byValue)/2) {
		return nil, nil
	}
	return values, numbers
}

// coarsen bounds the groups of a number, by rounding it up ever further. No band's end then falls inside a group.
func (g *groups) coarsen() {
	for len(g.byValue) > mostTallied {
		values, numbers := g.measures()
		if len(values) <= mostTallied {
			return
		}
		if g.power == nil { // from the middle half, since a far value must not join the rest
			g.power = new(int(math.Log10(max(numbers[3*len(numbers)/4]-numbers[len(numbers)/4], 1e-290))) - 5)
		}
		*g.power++
		joined := map[string]*group{}
		for i, value := range values {
			g.moveTo(joined, g.rounded(numbers[i]), value)
		}
		maps.Copy(g.byValue, joined)
	}
}

// rounded is spelled so that it has one reading.
func (g *groups) rounded(x float64) string {
	return strconv.FormatFloat(plain.RoundUp(x, *g.power), 'e', -1, 64)
}

func (g *groups) moveTo(joined map[string]*group, name, value string) {
	if joined[name] == nil {
		joined[name] = new(group)
	}
	joined[name].Merge(g.byValue[value].Tally)
	joined[name].rows += g.byValue[value].rows
	delete(g.byValue, value)
}

// band joins the groups of a number, and names its bands in order.
func (g *groups) band() (names []string, joined map[string]*group) {
	values, numbers := g.measures()
	var counts []float64
	for _, value := range values {
		counts = append(counts, g.byValue[value].rows)
	}
	bands := NewBands(numbers, counts)
	names, joined = bands.Names(plain.Exact), map[string]*group{}
	for i, value := range values {
		g.moveTo(joined, names[bands.Of(numbers[i])], value)
	}
	return names, joined
}
