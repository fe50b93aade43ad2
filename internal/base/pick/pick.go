// Package pick takes some of a list's values, or all of them as another type.
package pick

// Spread picks min(n, most) evenly spaced indices below n, ending at the last.
func Spread(n, most int) []int {
	picked := make([]int, min(n, most))
	for i := range picked {
		picked[i] = (i+1)*n/len(picked) - 1
	}
	return picked
}

// Convert copies numbers to another type. It keeps nil as nil.
func Convert[To, From int | int32 | float32 | float64](values []From) (to []To) {
	for _, value := range values {
		to = append(to, To(value))
	}
	return to
}

// At copies the values at some indices. It keeps nil as nil.
func At[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	kept := make([]T, len(indices))
	for i, index := range indices {
		kept[i] = values[index]
	}
	return kept
}
