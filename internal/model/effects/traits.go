package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A trait is an input that is the same in all of a group's rows. Layers find it hard to add one to the rest without
// mixing them, so the groups' effects tend to take up its effect. A line through those carries it to a new group.

// A Trait has its value in each of some groups.
type Trait struct {
	Input  int
	Values []float64
}

// Traits has a Line for each output.
type Traits struct {
	Lines []Line `json:"lines"`
}

// A Line gives a new group's effect the mean Intercept + Σ Slopes·x[Inputs], and Spread times the learned sd.
type Line struct {
	Inputs    []int     `json:"inputs"`
	Slopes    []float64 `json:"slopes"`
	Intercept float64   `json:"intercept"`
	Spread    float64   `json:"spread"`
}

// Fit reports whether traits that were read from a file suit a model of so many ordinary inputs, and outputs with effects.
func (t *Traits) Fit(inputs, outputs int) bool {
	tooLarge := func(x float64) bool { return !(math.Abs(x) < 1e15) }
	return t == nil || len(t.Lines) == outputs && !slices.ContainsFunc(t.Lines, func(l Line) bool {
		return len(l.Inputs) != len(l.Slopes) || slices.ContainsFunc(l.Inputs, func(i int) bool { return i < 0 || i >= inputs }) ||
			slices.ContainsFunc(l.Slopes, tooLarge) || tooLarge(l.Intercept) || tooLarge(l.Spread)
	})
}

// Regress fits the lines to the posterior means of some groups' effects. It is nil if there is nothing to fit.
func (p *Posterior) Regress(groups []int, traits []Trait) *Traits {
	const fewestGroups = 8
	if len(groups) < fewestGroups || traits == nil {
		return nil
	}
	found := new(Traits)
	for i := 0; i < len(p.terms); i += len(p.terms) / len(p.outputs) {
		first, _ := p.terms[i].values()
		means, spread := make([]float64, len(groups)), 0.0
		for _, draw := range p.draws {
			spread += variance(draw[p.terms[i].first]) / float64(len(p.draws))
			for at, group := range groups {
				means[at] += float64(draw[first+group]) / float64(len(p.draws))
			}
		}
		found.Lines = append(found.Lines, fitLine(means, spread, traits))
	}
	return found
}

// fitLine is a forward selection that shrinks each slope by its χ² (James and Stein 1961). It leaves the residuals in effects.
func fitLine(effects []float64, variance float64, traits []Trait) (line Line) {
	// An idle trait's χ² is taken as that of the best among so many.
	chance, n, before := 1+math.Log(float64(len(traits))), float64(len(effects)), stat.PopVariance(effects, nil)
	fits := make([]float64, len(traits))
	for chosen := 0; chosen < len(traits) && 4*chosen < len(effects); chosen++ {
		for i, trait := range traits {
			fits[i] = math.Pow(stat.Correlation(trait.Values, effects, nil), 2)
		}
		best := floats.MaxIdx(fits)
		chiSquare := (n - 2 - float64(chosen)) * fits[best] / max(1-fits[best], 1e-9)
		if !(chiSquare > chance) {
			break
		}
		values := traits[best].Values
		slope := (1 - chance/chiSquare) * stat.Covariance(values, effects, nil) / stat.Variance(values, nil)
		floats.AddScaled(effects, -slope, values)
		line.Inputs, line.Slopes = append(line.Inputs, traits[best].Input), append(line.Slopes, slope)
		line.Intercept -= slope * stat.Mean(values, nil)
	}
	// Each slope has fitted some of the chance, and its own error adds about as much again.
	left := max(1-(before-stat.PopVariance(effects, nil))/variance, 0)
	line.Spread = math.Sqrt(left * (1 + 2*float64(len(line.Slopes))/n))
	return line
}

// addNewGroup adds the effect of a group that the draws do not know, given its fresh values.
func (l *Line) addNewGroup(out, fresh []float64, row []float32) {
	mean := l.Intercept
	for i, input := range l.Inputs {
		mean += l.Slopes[i] * float64(row[input])
	}
	floats.AddConst(mean, out)
	floats.AddScaled(out, l.Spread, fresh)
}
