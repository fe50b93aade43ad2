package suggest

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/dataset"
)

// unusualMix flags numbers that are each in range, but together unlike any training row's.
const unusualMix = "unusual_mix"

// usual tells such rows. Nil, for a model that does not know how its numbers lay together, finds none.
type usual struct {
	*dataset.Ellipsoid
	limit float64
	// places are those of the ellipsoid's columns in a row. The first are given, and the rest are free to suit them.
	places []int
	given  int
}

func newUsual(schema *dataset.Schema, placeOf func(column string) int, isFree func(column string) bool) *usual {
	if schema.Covered == nil || schema.Covered.Joint == nil {
		return nil
	}
	joint := schema.Covered.Joint
	var order, free []int
	for i, name := range joint.Columns {
		if isFree(name) {
			free = append(free, i)
		} else {
			order = append(order, i)
		}
	}
	u := &usual{Ellipsoid: joint.Ellipsoid(slices.Concat(order, free)), limit: joint.Limit, given: len(order)}
	for _, name := range pick.At(joint.Columns, slices.Concat(order, free)) {
		u.places = append(u.places, placeOf(name))
	}
	if u.Ellipsoid == nil {
		return nil
	}
	return u
}

func (u *usual) scores(row []float64) []float64 { return u.Whiten(pick.At(row, u.places)) }

// flagged adds the flag, unless another has said that the row is out of range.
func (u *usual) flagged(row []float64, flags []string) []string {
	if u == nil || slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "out_of_range:") }) {
		return flags
	}
	if scores := u.scores(row); floats.Dot(scores, scores) > u.limit {
		return append(slices.Clip(flags), unusualMix)
	}
	return flags
}

// room is the squared distance that the free columns may add. They keep some even where the given ones are unusual.
func (u *usual) room(scores []float64) float64 {
	return max(u.limit-floats.Dot(scores[:u.given], scores[:u.given]), float64(len(scores)-u.given))
}

// suits reports whether the free columns are usual, given the others.
func (u *usual) suits(row []float64) bool {
	if u == nil {
		return true
	}
	scores := u.scores(row)
	return floats.Dot(scores[u.given:], scores[u.given:]) <= u.room(scores)
}

// pull moves the free columns until they suit. It clamps each first, or one that the others decide would draw them all to the centre.
func (u *usual) pull(row []float64) {
	const farthest, margin = 3, 0.9
	if u.suits(row) {
		return
	}
	scores := u.scores(row)
	free := scores[u.given:]
	for i, z := range free {
		free[i] = min(max(z, -farthest), farthest)
	}
	floats.Scale(min(margin*math.Sqrt(u.room(scores))/floats.Norm(free, 2), 1), free)
	for i := u.given; i < len(scores); i++ {
		row[u.places[i]] = u.Restore(scores, i)
	}
}
