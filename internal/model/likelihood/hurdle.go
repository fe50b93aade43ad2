package likelihood

// Hurdle is for amounts with zeros: a probability of zero, and otherwise a mixture of log-normal
// distributions, which can have a heavy tail and still the right mean.
const Hurdle Name = "hurdle"

// largeCount is the size from which a whole number may be an amount, such as of money.
const largeCount = 20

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
		suited := s.least() == 0 && len(s.values) > fewValues && (heap || s.amountLike())
		if s.exposed() { // the density then has no grid, so it cannot stand for small whole numbers
			suited = !s.countLike() || s.values.without(func(l Level) bool { return l.Value == 0 }).quantile(0.5) > largeCount
		}
		return ifSo(suited, 4), "the values are zeros and positive amounts"
	},
}
