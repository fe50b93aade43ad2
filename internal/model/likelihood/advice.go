package likelihood

// Alternative is another family to try, and why. Its zero value is none.
type Alternative struct {
	Name Name
	Why  string
}

// Advice is what a family says of a fit whose predictions fail a check.
type Advice struct {
	// Only says that no other family takes such a target, and AnyShape that none is more flexible.
	Only, AnyShape bool
	// Wider is for distributions of the wrong width or shape, and HeavierTails for a few outcomes that got no chance.
	Wider, HeavierTails Alternative
}

// Advise returns a family's advice, for a model with or without an exposure.
func Advise(name Name, exposed bool) Advice {
	d, _ := find(name)
	advice := d.advice
	if advice.Wider.Name == "" && !advice.AnyShape && (mixture.exposure || !exposed) {
		advice.Wider = Alternative{Mixture, "it can take a skewed or many-peaked shape"}
	}
	return advice
}

// OnGrades is the family that keeps to a few grades at both ends, if one can be used.
func OnGrades(exposed bool) Alternative {
	if exposed && !ordinal.exposure {
		return Alternative{}
	}
	return Alternative{Ordinal, "it keeps to the grades that occur"}
}

// NeverNegative is the family for counts, or else for amounts with or without zeros.
func NeverNegative(counts, zeros bool) Alternative {
	const why = "it never goes below zero"
	switch {
	case counts:
		return Alternative{NegativeBinomial, why}
	case zeros:
		return Alternative{Hurdle, why}
	}
	return Alternative{Gamma, why}
}
