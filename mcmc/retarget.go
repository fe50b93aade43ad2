package mcmc

import "fmt"

// SetTarget moves the chain to another density of the same dimension, as when more data arrive. It keeps
// the position and the tuning, so call it while some warm-up is left. After an error the chain is as it was.
func (c *Chain) SetTarget(target Target) error { return c.SetTargetAt(target, c.Position()) }

// SetTargetAt is SetTarget that also moves the chain, for a target whose mode has moved far.
func (c *Chain) SetTargetAt(target Target, position []float64) error {
	moved := c.system
	moved.target, moved.current = target, newPoint(moved.dim())
	if c.system.current.gradient == nil {
		moved.current.gradient = nil
	}
	if target.Dim() != moved.dim() || len(position) != moved.dim() {
		return fmt.Errorf("mcmc: the chain has %d dimensions and the new target has %d and the position %d", moved.dim(), target.Dim(), len(position))
	}
	if err := moved.startAt(position); err != nil {
		return fmt.Errorf("mcmc: cannot change the target: %w", err)
	}
	c.system = moved
	return nil
}
