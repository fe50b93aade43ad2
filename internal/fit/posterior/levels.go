package posterior

import "github.com/warmchain/warmchain/internal/model/mlp"

// levelled gives draws the levels that their rows allow, if the run asks for that.
func (s subject) levelled(draws [][]float32, rows func() *mlp.Data) [][]float32 {
	if settings := s.manifest.Settings; settings.Relevel {
		return mlp.Relevel(s.Network, draws, rows(), settings.Seed)
	}
	return draws
}
