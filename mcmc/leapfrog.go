package mcmc

// divergence is the rise in energy at which a trajectory is given up.
const divergence = 1000

// particle is a point with a momentum.
type particle struct {
	point
	momentum []float64
}

func newParticle(dim int) particle {
	return particle{point: newPoint(dim), momentum: make([]float64, dim)}
}

// launch puts z at the current point with a fresh momentum, and returns its energy.
func (z *particle) launch(s *system) float64 {
	z.copyFrom(&s.current)
	return drawNormal(s.rng, z.momentum)/2 - z.logDensity
}

// leapfrog takes one step, backwards if the step size is negative, and returns the new energy.
// That is not finite if the log density or any part of the gradient is not.
func (z *particle) leapfrog(s *system, stepSize float64) float64 {
	n, half := len(s.scale), stepSize/2
	position, gradient, momentum := z.position[:n], z.gradient[:n], z.momentum[:n]
	for i, scale := range s.scale {
		p := momentum[i] + half*scale*gradient[i]
		momentum[i] = p
		position[i] += stepSize * scale * p
	}
	s.evaluate(&z.point)
	var squares float64
	for i, scale := range s.scale {
		p := momentum[i] + half*scale*gradient[i]
		momentum[i] = p
		squares += p * p
	}
	return squares/2 - z.logDensity
}

// safeLeapfrog reports whether one step from the current point would probably be accepted.
func (z *particle) safeLeapfrog(s *system, stepSize float64) bool {
	energy := z.launch(s)
	return acceptance(energy-z.leapfrog(s, stepSize)) > 0.8
}

func diverged(rise float64) bool { return !finite(rise) || rise > divergence }
