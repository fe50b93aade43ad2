package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/base/terminal"
)

func newEffectCommand() *cobra.Command {
	var data warmchain.Table
	var options warmchain.EffectOptions
	var out string
	var json bool
	cmd := &cobra.Command{
		Use:   "effect MODEL DATA",
		Short: "Estimate what the treatment does to the outcome: on average, by group or for each row",
		Long: `Give the mean change in the outcome over a table's rows, with a 90% interval, and say what that assumes.
MODEL is a run folder or a model file that was fitted with --treatment. DATA is a path, or - for standard input.
It needs neither the target nor the treatment.`,
		Example: `  warmchain effect run trial.csv
  warmchain effect run trial.csv --by sex --json
  warmchain effect run customers.csv --each --keep id`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := openModel(cmd, args[0])
			if err != nil {
				return err
			}
			return writeAnswer(cmd, out, args, func(w io.Writer) error {
				if options.Each && !json {
					buffered := bufio.NewWriter(w)
					return cmp.Or(model.EffectCSV(cmd.Context(), buffered, tableAt(cmd, args[1], data), options), buffered.Flush())
				}
				effects, err := model.Effect(cmd.Context(), tableAt(cmd, args[1], data), options)
				if err != nil {
					return err
				}
				if json {
					return writeJSON(w, effects)
				}
				_, err = io.WriteString(w, effectsText(effects, options.By))
				return err
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.By, "by", "", "also estimate for each value of this `column`")
	flags.StringVar(&options.Against, "against", "", "the `level` to compare the others with (default: the first)")
	flags.Float64SliceVar(&options.At, "at", nil, "`doses` to compare with the first of them (default: the effect of one unit more)")
	flags.Lookup("at").DefValue = ""
	flags.StringVar(&options.Class, "class", "", "the effect is on the probability of this `class`")
	flags.BoolVar(&options.Each, "each", false, "write each row's own effect, as CSV")
	flags.StringSliceVar(&options.Keep, "keep", nil, "with --each, input `columns` to copy to the output")
	addOutFlag(cmd, &out)
	addJSONFlag(cmd, &json)
	addTableFlags(cmd, &data, &options.Threads)
	return cmd
}

func effectsText(effects *warmchain.Effects, by string) string {
	var text strings.Builder
	line := func(format string, args ...any) {
		fmt.Fprintln(&text, terminal.Printable(fmt.Sprintf(format, args...)))
	}
	outcome, classified := effects.Target, effects.Effects[0].Class != ""
	if classified {
		outcome = "the probability of " + outcome
	} else if effects.Horizon > 0 {
		outcome += fmt.Sprint(", counted up to ", effects.Horizon)
	}
	line("The mean effect of %s on %s\n", effects.Treatment, outcome)
	lines := [][]string{{by, effects.Treatment, effects.Target, "effect", "90% interval", "rows", "without overlap"}}
	for _, e := range effects.Effects {
		lines = append(lines, []string{
			*cmp.Or(e.By, new("(all)")), e.Contrast(), e.Class, plain.Number(e.Value), plain.Number(e.Low) + " to " + plain.Number(e.High),
			plain.Whole(e.Rows), plain.Whole(e.NoOverlap),
		})
	}
	for i := range lines {
		if !classified {
			lines[i] = slices.Delete(lines[i], 2, 3)
		}
		if by == "" {
			lines[i] = lines[i][1:]
		}
	}
	writeTable(&text, lines)
	line("\nThis is an effect, and not a mere association, only if these hold:")
	for _, sentence := range effects.Assumes {
		line("- %s", sentence)
	}
	line("\n%s", strings.Join(effects.Overlap, "\n"))
	return text.String()
}
