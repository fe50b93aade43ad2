package scaling

import (
	"cmp"
	"slices"
)

// Extended adapts inputs to a longer list of features, in which theirs have moved to places. categories
// replace their own, if they have any. Each new feature that no category covers gets an input after the ordinary ones.
func Extended(inputs Inputs, places []int, features int, categories Inputs) Inputs {
	var byPlace [3]Inputs
	for _, in := range inputs {
		if in.Key {
			continue
		}
		in.Feature = places[in.Feature]
		in.Terms = slices.Clone(in.Terms)
		for i := range in.Terms {
			in.Terms[i].Feature = places[in.Terms[i].Feature]
		}
		byPlace[in.place()] = append(byPlace[in.place()], in)
	}
	if byPlace[2] == nil {
		categories = nil
	}
	earlierPlace := func(c Input) uint { // a new one comes last
		return uint(slices.IndexFunc(byPlace[2], func(in Input) bool { return in.Feature == c.Feature }))
	}
	categories = slices.SortedStableFunc(slices.Values(categories), func(a, b Input) int { return cmp.Compare(earlierPlace(a), earlierPlace(b)) })
	// New features are 0 or 1. Left unscaled, they are 0 in the earlier rows.
	added := slices.DeleteFunc(Identity(features), func(in Input) bool {
		_, earlier := slices.BinarySearch(places, in.Feature)
		return earlier || categories.cover(in.Feature)
	})
	return slices.Concat(byPlace[0], added, byPlace[1], categories)
}

// cover reports whether a feature is one of the levels of some category.
func (inputs Inputs) cover(feature int) bool {
	return slices.ContainsFunc(inputs, func(c Input) bool { return feature >= c.Feature && feature < c.Feature+c.Levels })
}
