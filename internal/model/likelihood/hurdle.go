package likelihood

// Hurdle is for amounts with zeros: a probability of zero, and otherwise a mixture of log-normal
// distributions, which can have a heavy tail and still the right mean.
const Hurdle Name = "hurdle"

var hurdle = definition{
	name: Hurdle, exposure: true,
	needs: "values of 0 or more", possible: func(y float64) bool { return y >= 0 },
	configure: func(s *survey, settings *Settings) { configureMixture(s, settings, true, true) },
	check:     checkMixture,
	build:     mixture.build,
	suits: func(s *survey) (int, string) {
		if s.least() > 0 {
			return ifSo(s.exposed(), 6), "the values are amounts, perhaps with a heavy tail"
		}
		heap := len(s.heaps) > 0 && s.heaps[0].Value == 0
		return ifSo(s.least() == 0 && len(s.values) > fewValues && (heap || s.amountLike()) || s.exposed() && !s.countLike(), 4), "the values are zeros and positive amounts"
	},
}
