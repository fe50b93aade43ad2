package random

// A Deck deals the values of Strata to the draws in an order that a small whole number decides. It takes only
// two lookups, which an exported graph can repeat, and has as many orders as the square of the draws.
type Deck struct {
	Order  []int
	Values []float64
}

// Deck returns one that the key alone decides.
func (s *Strata) Deck(key uint64) Deck {
	return Deck{New(key, "deck").Perm(len(s.scores)), s.Normal(key)}
}

// Deal returns one draw's value.
func (d Deck) Deal(name, draw int) float64 {
	n := len(d.Values)
	return d.Values[(d.Order[(draw+name)%n]+name/n)%n]
}
