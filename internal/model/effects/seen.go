package effects

// Seen is what some rows inform of a model that has room for more. Draws given only those rows must take the rest as new.
type Seen struct {
	keys  [2][]bool // of the groups and the series, by their columns
	until float32
}

// SeenIn reads rows of some width, each of which ends with its keys.
func (s Spec) SeenIn(x []float32, width int) *Seen {
	seen := new(Seen)
	for _, t := range s.terms() {
		if t.key >= 0 && !t.shock {
			seen.keys[t.key] = make([]bool, t.paths)
		}
	}
	for end := width; end <= len(x); end += width {
		keys := x[end-s.Keys() : end]
		for i, known := range seen.keys {
			if known != nil && keys[i] >= 0 && int(keys[i]) < len(known) {
				known[int(keys[i])] = true
			}
		}
		if s.Knots > 0 {
			seen.until = max(seen.until, keys[len(keys)-1])
		}
	}
	return seen
}

func (s *Seen) has(t *term, path int) bool {
	if t.shock {
		return float32(path) <= s.until+0.5
	}
	return s.keys[t.key][path]
}
