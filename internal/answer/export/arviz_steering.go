package export

import (
	"fmt"
	"path"
)

// steeringNames are those of the last layer's units that scale and bend the constrained columns' curves.
func steeringNames(units int) (names []string) {
	for i := range units {
		names = append(names, fmt.Sprintf("constraint_factor_%d", i+1))
	}
	return names
}

// writeSteering writes the parameters of those curves.
func (t *tree) writeSteering(group string) {
	if first, end := t.spec.Steering().Span(); end > first {
		t.writeWeights(path.Join(group, "constraint_weight"), first, end, axis{"constraint_parameter", end - first})
	}
}
