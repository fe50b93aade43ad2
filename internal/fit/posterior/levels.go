package posterior

import (
	"context"

	"github.com/warmchain/warmchain/internal/fit/chainlog"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// levelled gives draws the levels that their rows allow, if the run asks for that.
func (s subject) levelled(ctx context.Context, draws [][]float32, rows func() *mlp.Data, threads int) ([][]float32, error) {
	if settings := s.manifest.Settings; settings.Relevel {
		return mlp.Relevel(ctx, s.Network, draws, rows(), settings.Seed, threads)
	}
	return draws, nil
}

// Relevel changes some chains' draws, in memory, to those of a model that kept them all.
func Relevel(ctx context.Context, run *record.Run, chains []*chainlog.Chain, threads int) error {
	problem, err := run.Problem()
	if err != nil {
		return err
	}
	draws, _ := allDraws(chains)
	levelled, err := subject{run.Manifest, problem}.levelled(ctx, draws, problem.PackedSampled, threads)
	for i, draw := range levelled {
		copy(draws[i], draw)
	}
	return err
}
