package likelihood

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
)

// Name names a family.
type Name string

// definition is what a family's file adds to the list.
type definition struct {
	name Name
	// locationScale marks symmetric noise, which takes a transform or a fixed scale. df, if positive, gives it heavy tails.
	locationScale bool
	df            float64
	// exposure says that the mean can be made proportional to one.
	exposure bool
	// lifetimes says that it is for times that may have been cut short, and for nothing else.
	lifetimes bool
	// possible, if it is set, holds for the targets that the family can be fitted to, which needs describes.
	possible func(y float64) bool
	needs    string
	advice   Advice

	// suits ranks the family as a candidate, lowest first, and says why it is one.
	suits func(*survey) (rank int, why string)
	// configure adds the family's own settings.
	configure func(*survey, *Settings)
	// check reports, as bad input, the first thing wrong with them.
	check func(Settings) error
	build func(Settings) Family
}

var families = []definition{gaussian, studentT, mixture, gamma, hurdle, poisson, negativeBinomial, ordinal,
	logNormal, weibull, logLogistic, lifetimeMixture, categorical}

// Names lists the families for a regression.
func Names() []string { return namesOf(func(d definition) bool { return d.configure != nil }) }

func namesOf(wanted func(definition) bool) (names []string) {
	for _, d := range families {
		if wanted(d) {
			names = append(names, string(d.name))
		}
	}
	return names
}

func listed(wanted func(definition) bool) string {
	names := namesOf(wanted)
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

func find(name Name) (definition, error) {
	at := slices.IndexFunc(families, func(d definition) bool { return d.name == name })
	if at < 0 {
		return definition{}, fault.Input("unknown likelihood %q: use %s", name, listed(func(definition) bool { return true }))
	}
	return families[at], nil
}

// Validate reports, as bad input, the first thing wrong with a family's name or settings.
func Validate(name Name, settings Settings) error {
	d, err := find(name)
	if err != nil {
		return err
	}
	return cmp.Or(d.check(settings), settings.checkShared(d))
}

// New returns a family whose name and settings pass Validate. No name means Gaussian.
func New(name Name, settings Settings) Family {
	d, err := find(cmp.Or(name, Gaussian))
	if err != nil {
		panic(err)
	}
	return d.build(settings)
}
