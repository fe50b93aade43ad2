package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/terminal"
)

func newStatusCommand() *cobra.Command {
	var json bool
	cmd := &cobra.Command{
		Use:     "status RUN",
		Short:   "Show the stage, progress and time left of a run or study",
		Example: "  warmchain status run",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := warmchain.ReadStatus(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			for _, warning := range status.Warnings {
				notify(cmd, "warning: %s", warning)
			}
			if json {
				return printJSON(cmd, status)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), statusText(status, args[0]))
			return err
		},
	}
	addJSONFlag(cmd, &json)
	return cmd
}

func statusText(status *warmchain.Status, folder string) string {
	var text strings.Builder
	for _, stage := range status.Stages {
		if stage.Tasks > 0 {
			fmt.Fprintf(&text, "%-10s %4d of %-4d %3.0f%%\n", stage.Stage, stage.Done, stage.Tasks, 100*stage.Fraction)
		}
	}
	for _, queued := range status.Queue {
		line := fmt.Sprintf("Slurm job %s: %d %s tasks %s", queued.Job, queued.Tasks, queued.Stage, strings.ToLower(queued.State))
		if queued.Reason != "None" {
			line += " (" + queued.Reason + ")"
		}
		fmt.Fprintln(&text, terminal.Printable(line))
	}
	if !status.Partial {
		return text.String() + "The run is finished.\n"
	}
	fmt.Fprintf(&text, "The run is partial: %s, in the %s stage", status.State, status.Stage)
	if status.SecondsLeft != nil {
		fmt.Fprintf(&text, ", with about %s of work left", time.Duration(*status.SecondsLeft+1)*time.Second)
	}
	text.WriteString(".\n")
	if status.State == "stopped" {
		fmt.Fprintf(&text, "Continue it with: warmchain resume %s\n", terminal.Printable(shellWord(folder)))
	}
	return text.String()
}
