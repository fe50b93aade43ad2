//go:build !unix

package kernel

import "testing"

// fenced has no guard pages here, so only the guard values in its spare room protect a buffer.
func fenced(_ *testing.T, n int) []float32 { return make([]float32, n+TileRows) }
