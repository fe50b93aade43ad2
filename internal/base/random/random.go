// Package random derives independent streams from a seed and a name for their use.
//
// No stream is shared, so threads, scheduling and resuming cannot change a draw.
package random

import "math/rand/v2"

// Key mixes a seed, a purpose and a path (task, iteration, …) into one well-spread value.
func Key(seed uint64, purpose string, path ...int) uint64 {
	key := mix(seed)
	for i := range len(purpose) {
		key = mix(key ^ uint64(purpose[i]))
	}
	key = mix(key ^ uint64(len(purpose))<<32)
	for _, step := range path {
		key = mix(key ^ uint64(step))
	}
	return key
}

// New returns the stream for Key(seed, purpose, path...).
func New(seed uint64, purpose string, path ...int) *rand.Rand {
	source := new(rand.PCG)
	Reseed(source, Key(seed, purpose, path...))
	return rand.New(source)
}

// Reseed moves source to the start of key's stream without allocating.
func Reseed(source *rand.PCG, key uint64) { source.Seed(key, mix(key)) }

// mix is one step of SplitMix64 (Steele, Lea and Flood 2014).
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
