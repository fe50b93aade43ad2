package random

import "testing"

func TestNeighbouringNamesGetDifferentKeys(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(20) {
		for _, purpose := range []string{"", "a", "b", "ab"} {
			for i := range 100 {
				for _, key := range []uint64{Key(seed, purpose, i), Key(seed, purpose, i, 0), Key(seed, purpose, 0, i+1)} {
					if seen[key] {
						t.Fatalf("seed %d, purpose %q, index %d repeats a key", seed, purpose, i)
					}
					seen[key] = true
				}
			}
		}
	}
}

func TestOneNameGivesOneStream(t *testing.T) {
	first, second := New(7, "chain", 3), New(7, "chain", 3)
	for range 10 {
		if first.Uint64() != second.Uint64() {
			t.Fatal("equal names gave different draws")
		}
	}
}
