package cell

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestPlainNumbersHaveTheBitsOfParseFloat(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	texts := []string{"-0", "-0.0", "+5.", ".5", "999999999999999", "9007199254740993", ".000000000000001"}
	for range 50_000 {
		texts = append(texts, strconv.FormatFloat(rng.NormFloat64()*math.Pow(10, float64(rng.IntN(20)-6)), 'f', rng.IntN(18), 64))
	}
	for _, text := range texts {
		want, _ := strconv.ParseFloat(text, 64)
		if got, _, ok := plainNumber(text); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s gives %v, want %v", text, got, want)
		}
	}
}
