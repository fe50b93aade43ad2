package likelihood

import (
	"math"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

// Gaussian is a bell curve with a mean and a scale.
const Gaussian Name = "gaussian"

var gaussian = definition{
	name: Gaussian, locationScale: true,
	advice: Advice{HeavierTails: Alternative{StudentT, "its tails leave room for surprises"}},
	suits: func(s *survey) (int, string) {
		if len(s.heaps) > 0 {
			return 6, "the values are heaped at " + s.heaps.String() + ", and a bell curve may suit the rest"
		}
		return 6, "a bell curve allows any value"
	},
	configure: (*survey).setRecording,
	check:     checkNoise,
	build: func(s Settings) Family {
		s.DF = 0
		return locationScale{s, -math.Log(2*math.Pi) / 2, func(square expr) expr { return square.Times(-0.5) }}.family(kernel.Gaussian)
	},
}
