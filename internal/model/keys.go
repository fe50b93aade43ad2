package model

// TimeInput is the place of the input that counts knots from the first time of training, or −1.
func (m *Model) TimeInput() int {
	if m.Spec.Effects.Knots == 0 {
		return -1
	}
	return len(m.Inputs) - 1
}

// IsName reports whether an input numbers groups or series, so that its size means nothing.
func (m *Model) IsName(input int) bool { return m.Inputs[input].Key && input != m.TimeInput() }
