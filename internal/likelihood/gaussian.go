package likelihood

import (
	"math"

	"github.com/warmchain/warmchain/internal/kernel"
)

// Gaussian is a bell curve with a mean and a scale.
const Gaussian Name = "gaussian"

var gaussian = definition{
	name:  Gaussian,
	check: checkNoise,
	build: func(s Settings) Family {
		s.DF = 0
		return bell{Settings: s, logPeak: -math.Log(2*math.Pi) / 2, assembly: kernel.Gaussian}
	},
}
