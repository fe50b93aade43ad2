package likelihood

// Direction says which way an output must move for the mean and every quantile to rise.
type Direction struct {
	Output int
	Sign   float64
}

// Directions lists the outputs of a family that can each raise the whole distribution, if its settings are Monotone.
// The others must be held still. Of two classes the second is the higher, and more have no order.
func Directions(family Family) []Direction {
	directions := []Direction{{0, 1}}
	switch f := family.(type) {
	case softmax:
		if f != 2 {
			return nil
		}
		directions[0].Output = 1
	case derived:
		// A heap within the range would draw from both sides of itself, and so move some quantiles each way.
		first, last := len(f.outputs)-len(f.Heaps), len(f.outputs)-1
		switch {
		case len(f.Heaps) == 0:
			return directions
		case f.Rate > 0:
			return append(directions, Direction{first, 1})
		case f.Floored:
			directions = append(directions, Direction{first, -1})
		}
		if f.Capped {
			directions = append(directions, Direction{last, 1})
		}
	}
	return directions
}
