package diag

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func binOf(probability float64) int {
	return min(max(int(probability*calibrationBins), 0), calibrationBins-1)
}

func calibrate(in Input) Calibration {
	c := Calibration{Coverage: []Coverage{}, PITHistogram: []int{}, Reliability: []ReliabilityBin{}}
	if rows := in.CalibrationWeight.asRows(in.PIT); floats.Sum(rows) > 0 {
		c.addIntervals(in.PIT, rows)
	} else if len(in.Confidence) == len(in.Correct) {
		c.addClasses(in.Confidence, in.Correct, in.CalibrationWeight.asRows(in.Confidence))
	}
	return c
}

func wholeRows(rows float64) int { return int(math.Round(rows)) }

func (c *Calibration) addIntervals(pit, rows []float64) {
	histogram := make([]float64, calibrationBins)
	for row, u := range pit {
		if finite(u) {
			histogram[binOf(u)] += rows[row]
		}
	}
	c.Rows, c.PITHistogram = wholeRows(floats.Sum(rows)), collect(histogram, wholeRows)
	c.PITDistance = defined(distanceFromUniform(pit, rows))
	for _, level := range coverageLevels {
		inside := collect(pit, func(u float64) float64 { return indicator(math.Abs(u-0.5) <= level/2) })
		c.Coverage = append(c.Coverage, Coverage{level, stat.Mean(inside, rows)})
	}
}

// distanceFromUniform is Kolmogorov's statistic.
func distanceFromUniform(pit, rows []float64) (distance float64) {
	sorted, order := collect(pit, func(u float64) float64 { return cmp.Or(indicator(!finite(u)), u) }), make([]int, len(pit))
	floats.Argsort(sorted, order)
	below, total := 0.0, floats.Sum(rows)
	for i, row := range order {
		distance = max(distance, sorted[i]-below/total)
		below += rows[row]
		distance = max(distance, below/total-sorted[i])
	}
	return distance
}

func (c *Calibration) addClasses(confidence []float64, correct []bool, rows []float64) {
	var sums [calibrationBins]struct{ rows, confidence, correct float64 }
	for row, p := range confidence {
		if finite(p) {
			bin, n := &sums[binOf(p)], rows[row]
			bin.rows, bin.confidence, bin.correct = bin.rows+n, bin.confidence+n*p, bin.correct+n*indicator(correct[row])
		}
	}
	var gap float64
	for _, bin := range sums {
		gap += math.Abs(bin.confidence - bin.correct)
		if wholeRows(bin.rows) > 0 {
			c.Reliability = append(c.Reliability, ReliabilityBin{wholeRows(bin.rows), bin.confidence / bin.rows, bin.correct / bin.rows})
		}
	}
	c.Rows, c.ECE = wholeRows(floats.Sum(rows)), defined(gap/floats.Sum(rows))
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
