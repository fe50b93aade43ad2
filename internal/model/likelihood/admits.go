package likelihood

import "github.com/warmchain/warmchain/internal/base/fault"

// Admits reports, as a RowError, the first target that a family configured on other rows can never give.
func Admits(name Name, s Settings, t Targets) error {
	d, err := find(name)
	if err != nil || s.Classes > 0 {
		return err
	}
	for row, y := range t.Y {
		_, heap := findLevel(s.Heaps, y)
		_, graded := findLevel(s.Grades, y)
		var needs string
		switch {
		case heap:
			continue
		case d.possible != nil && !d.possible(y):
			needs = d.needs
		case len(s.Grades) > 0 && !graded:
			needs = "one of the grades that it was fitted to"
		case s.Floored && y < s.Heaps[0].Value, s.Capped && y > s.Heaps[len(s.Heaps)-1].Value:
			needs = "a value within the limits at which its rows were heaped"
		default:
			continue
		}
		return &RowError{row, fault.Input("the target is %v, but the %s likelihood of the run of {from} needs %s: correct it, or drop {from}", y, name, needs)}
	}
	return nil
}
