package likelihood

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/fault"
)

// Name names a family.
type Name string

// definition is what a family's file adds to the list.
type definition struct {
	name Name
	// check reports, as bad input, the first thing wrong with some settings.
	check func(Settings) error
	build func(Settings) Family
}

var families = []definition{gaussian, studentT, categorical}

func find(name Name) (definition, error) {
	at := slices.IndexFunc(families, func(d definition) bool { return d.name == name })
	if at >= 0 {
		return families[at], nil
	}
	var names []string
	for _, d := range families {
		names = append(names, string(d.name))
	}
	return definition{}, fault.Input("unknown likelihood %q: use one of %s", name, strings.Join(names, ", "))
}

// Validate reports, as bad input, the first thing wrong with a family's name or settings.
func Validate(name Name, settings Settings) error {
	d, err := find(name)
	if err != nil {
		return err
	}
	return d.check(settings)
}

// New returns a family whose name and settings pass Validate. No name means Gaussian.
func New(name Name, settings Settings) Family {
	d, err := find(cmp.Or(name, Gaussian))
	if err != nil {
		panic(err)
	}
	return d.build(settings)
}
