package main

import (
	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func newExploreCommand() *cobra.Command {
	var out string
	var seed uint64
	command := &cobra.Command{
		Use:   "explore --out FILE.html",
		Short: "Write an interactive page that compares the samplers",
		Long: `Write one offline page on which a random walk, MALA, HMC, NUTS and MCLMC run side by side,
on five 2-D densities and a small network, over a range of step sizes.`,
		Example: "  warmchain explore --out samplers.html",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := warmchain.Explore(cmd.Context(), warmchain.Destination{Out: out}, seed)
			if err == nil {
				notify(cmd, "Wrote %s. Open it in a browser.", out)
			}
			return err
		},
	}
	command.Flags().StringVar(&out, "out", "", "the HTML `FILE` to write")
	command.Flags().Uint64Var(&seed, "seed", 1, "decides the recorded runs")
	return command
}
