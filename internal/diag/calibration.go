package diag

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

func binOf(probability float64) int {
	return min(max(int(probability*calibrationBins), 0), calibrationBins-1)
}

func calibrate(in Input) Calibration {
	c := Calibration{Coverage: []Coverage{}, PITHistogram: []int{}, Reliability: []ReliabilityBin{}}
	if pit := slices.DeleteFunc(slices.Clone(in.PIT), notFinite); len(pit) > 0 {
		c.addIntervals(pit)
	} else if len(in.Confidence) == len(in.Correct) {
		c.addClasses(in.Confidence, in.Correct)
	}
	return c
}

func (c *Calibration) addIntervals(pit []float64) {
	c.Rows, c.PITHistogram = len(pit), make([]int, calibrationBins)
	for _, u := range pit {
		c.PITHistogram[binOf(u)]++
	}
	for _, level := range coverageLevels {
		inside := collect(pit, func(u float64) float64 { return indicator(math.Abs(u-0.5) <= level/2) })
		c.Coverage = append(c.Coverage, Coverage{level, mean(inside)})
	}
}

func (c *Calibration) addClasses(confidence []float64, correct []bool) {
	var sums [calibrationBins]ReliabilityBin
	for row, p := range confidence {
		if finite(p) {
			bin := &sums[binOf(p)]
			bin.Rows, bin.Confidence, bin.Accuracy = bin.Rows+1, bin.Confidence+p, bin.Accuracy+indicator(correct[row])
		}
	}
	var gap float64
	for _, bin := range sums {
		if rows := float64(bin.Rows); rows > 0 {
			c.Rows += bin.Rows
			gap += math.Abs(bin.Confidence - bin.Accuracy)
			c.Reliability = append(c.Reliability, ReliabilityBin{bin.Rows, bin.Confidence / rows, bin.Accuracy / rows})
		}
	}
	c.ECE = defined(gap / float64(c.Rows))
}

// observed is the coverage at one of coverageLevels.
func (c Calibration) observed(level float64) float64 {
	return c.Coverage[slices.Index(coverageLevels, level)].Observed
}

// surelyBelow reports whether a true rate would hardly ever give so low a share of so many rows.
func surelyBelow(share, rate float64, rows int) bool {
	n := float64(rows)
	return distuv.Binomial{N: n, P: rate}.CDF(math.Round(share*n)) < coverageChance
}

// chanceECE bounds the ECE that a calibrated model shows on these rows. Each bin's gap is half-normal.
func (c Calibration) chanceECE() float64 {
	expected, variance := 0.0, 1.0 // the 1 covers bins too small or too sure for the normal approximation
	for _, bin := range c.Reliability {
		binomial := float64(bin.Rows) * max(0, bin.Confidence*(1-bin.Confidence))
		expected += math.Sqrt(binomial * 2 / math.Pi)
		variance += binomial * (1 - 2/math.Pi)
	}
	return (expected + eceErrors*math.Sqrt(variance)) / float64(c.Rows)
}
