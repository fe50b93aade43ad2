package main

import (
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain/internal/atomicfile"
	"github.com/warmchain/warmchain/internal/explore"
	"github.com/warmchain/warmchain/internal/fault"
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
			if out == "" {
				return fault.Input("name the page to write, as in --out samplers.html")
			}
			if info, err := os.Stat(out); err == nil && !info.Mode().IsRegular() {
				return fault.Input("--out %s is not a plain file: give a name such as samplers.html", out)
			}
			if info, err := os.Stat(filepath.Dir(out)); err != nil || !info.IsDir() {
				return fault.Input("--out %s: there is no folder %s; create it first", out, filepath.Dir(out))
			}
			err := atomicfile.Write(out, func(w io.Writer) error { return explore.Write(cmd.Context(), w, seed) })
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
