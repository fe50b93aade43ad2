package likelihood

import (
	"math"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

// StudentT is a bell curve with heavy tails, which outliers hardly move.
const StudentT Name = "student-t"

const maxDF = 1e6

// From mostStudentRows the search's networks are far from trained, and what they have yet to learn looks like a heavy tail.
// A mixture can take that shape too, and can give it up again.
const mostStudentRows = 100_000

var studentT = definition{
	name: StudentT, locationScale: true,
	df: 4, // heavy tails, and still a variance
	suits: func(s *survey) (int, string) {
		return ifSo(len(s.values) > fewValues && s.rows < mostStudentRows, 8), "there may be outliers"
	},
	configure: (*survey).setRecording,
	check: func(s Settings) error {
		if s.DF == 2 || !within(s.DF, 2, maxDF) {
			return fault.Input("student-t has %g degrees of freedom: use more than 2 and at most %g", s.DF, maxDF)
		}
		return checkNoise(s)
	},
	build: func(s Settings) Family {
		logPeak := logGamma((s.DF+1)/2) - logGamma(s.DF/2) - math.Log(s.DF*math.Pi)/2
		return locationScale{s, logPeak, func(square expr) expr { return square.Times(1 / s.DF).Log1p().Times(-(s.DF + 1) / 2) }}.family(kernel.Student)
	},
}
