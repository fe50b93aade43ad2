package mcmc

import "math"

// energyTuner sets MCLMC's step size ε so that the energy error has a wanted variance V per
// dimension. That variance grows as ε⁶, so every step gives an estimate of the constant.
type energyTuner struct {
	dim            float64
	initial, final float64 // V at the start of warm-up, and from iteration settle on
	settle         float64

	sum, weight float64 // of the estimates ΔE²/(dε⁶), fading
	ceiling     float64 // on ε, lowered by each step that fails

	settled    int     // steps tuned at the final V
	logAverage float64 // of their step sizes
}

const (
	energyMemory    = 99.0 / 101 // about the last 50 steps count
	fastestGrowth   = 1.5        // one small error can be luck
	failureShrink   = 0.8
	fewestToAverage = 20
	blowUpSDs       = 20
	// Without some recovery, a wall that the chain keeps meeting would drive ε to zero.
	ceilingRecovery = 1.002
)

func newEnergyTuner(config Config, dim int) energyTuner {
	return energyTuner{
		dim:     float64(dim),
		initial: config.InitialEnergyVariance,
		final:   config.EnergyVariance,
		settle:  0.8 * float64(config.Warmup),
	}
}

func (t *energyTuner) wanted(iteration int) float64 {
	if float64(iteration) >= t.settle {
		return t.final
	}
	return t.initial + (t.final-t.initial)*float64(iteration)/t.settle
}

// blowUp is the energy error beyond which a step is undone. A steep climb is allowed more.
func (t *energyTuner) blowUp(gain float64) float64 {
	return max(divergence, 10*gain, blowUpSDs*math.Sqrt(t.dim*max(t.initial, t.final)))
}

// variance is one step's ΔE²/d. Far from the typical set, a step gains much more log density than
// the √d by which that varies within it. The error is then judged against the gain: held to V,
// the climb would take thousands of steps.
func (t *energyTuner) variance(energyError, gain float64) float64 {
	climb := max(gain-3*math.Sqrt(t.dim), 0) / 2
	return energyError * energyError / (t.dim + climb*climb/t.final)
}

// restart counts the system's step size as one estimate.
func (t *energyTuner) restart(s *system) {
	t.sum, t.weight, t.ceiling = t.wanted(s.iteration)/math.Pow(s.stepSize, 6), 1, largest
}

func (t *energyTuner) adapt(s *system, stats Stats, gain float64) {
	if float64(s.iteration) > t.settle {
		t.settled++
		t.logAverage += (math.Log(s.stepSize) - t.logAverage) / float64(t.settled)
	}
	wanted := t.wanted(s.iteration)
	ratio := t.variance(stats.EnergyError, gain)/wanted + 1e-8
	if stats.Divergent || !finite(ratio) {
		t.ceiling = bounded(failureShrink * s.stepSize)
		s.stepSize = t.ceiling
		return
	}
	// The sixth-power law holds only near the right step size, so a ratio far from 1 counts less.
	distance := math.Log(ratio) / 9
	weight := math.Exp(-distance * distance / 2)
	t.sum = min(energyMemory*t.sum+weight*ratio*wanted/math.Pow(s.stepSize, 6), math.MaxFloat64)
	t.weight = energyMemory*t.weight + weight
	t.ceiling = bounded(t.ceiling * ceilingRecovery)
	s.stepSize = bounded(min(math.Pow(wanted*t.weight/t.sum, 1.0/6), t.ceiling, fastestGrowth*s.stepSize))
}

// freeze takes the average step size, because energy errors have heavy tails and the last value
// depends on how recent the last large one was. A warm-up that is cut short has no average, and
// has not reached the final V.
func (t *energyTuner) freeze(s *system) {
	if t.settled >= fewestToAverage {
		s.stepSize = bounded(math.Exp(t.logAverage))
	} else {
		s.stepSize = bounded(s.stepSize * math.Pow(t.final/t.wanted(s.iteration), 1.0/6))
	}
	t.ceiling = s.stepSize
}

// retreat shortens a frozen step. A network's posterior can go on narrowing after warm-up, until no step of the tuned size is stable.
func (t *energyTuner) retreat(s *system) {
	const shrink, leastShare = 0.9, 0.25
	s.stepSize = bounded(max(shrink*s.stepSize, leastShare*t.ceiling))
}

func (t *energyTuner) fields(c *codec) {
	c.count(&t.settled, math.MaxInt/2)
	c.numbers(&t.sum, &t.weight, &t.logAverage)
	c.require(t.sum > 0 && t.weight > 0)
	c.length(&t.ceiling)
}
