package diag

import (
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
		c.addIntervals(in, rows)
	} else if len(in.Confidence) == len(in.Correct) {
		c.addClasses(in.Confidence, in.Correct, in.CalibrationWeight.asRows(in.Confidence))
	}
	return c
}

func wholeRows(rows float64) int { return int(math.Round(rows)) }

func (c *Calibration) addIntervals(in Input, rows []float64) {
	share := func(chances []float64) float64 { return stat.Mean(chances, rows) }
	total, before := floats.Sum(rows), 0.0
	for bin := range calibrationBins {
		upTo := share(in.pitBelow(float64(bin+1) / calibrationBins))
		c.PITHistogram, before = append(c.PITHistogram, wholeRows(total*upTo)-wholeRows(total*before)), upTo
	}
	var distance float64
	for step := 1; step < pitLevels; step++ {
		level := float64(step) / pitLevels
		distance = max(distance, math.Abs(share(in.pitBelow(level))-level))
	}
	c.Rows, c.PITDistance = wholeRows(total), defined(distance)
	for _, level := range coverageLevels {
		c.Coverage = append(c.Coverage, Coverage{level, share(in.covered(level))})
	}
}

// pitBelow is the chance that each row's randomised PIT is below a level. Counting chances in place of
// random values keeps their noise out of the verdict.
func (in Input) pitBelow(level float64) []float64 {
	chances := collect(in.PIT, func(u float64) float64 { return indicator(u < level || level == 1) })
	for row, width := range in.PITWidth {
		if width > 0 && chances[row] > 0 {
			chances[row] = min((level-in.PIT[row])/width, 1)
		}
	}
	return chances
}

// covered is the chance that each row lies in the central interval of a level.
func (in Input) covered(level float64) []float64 {
	chances := in.pitBelow((1 + level) / 2)
	floats.Sub(chances, in.pitBelow((1-level)/2))
	return chances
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
