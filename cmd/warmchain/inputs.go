package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/answer/predict"
	runs "github.com/warmchain/warmchain/internal/fit/run"
)

// addTableFlags adds the flags of a command that applies a model to a table.
func addTableFlags(cmd *cobra.Command, data *warmchain.Table, threads *int) {
	addThreadsFlag(cmd, threads)
	addChoice(cmd, &data.DateOrder, "date-order", "for dates that could be either (default: as in training)", "dmy", "mdy")
	addReadFlags(cmd, &data.Read)
}

// tableAt completes what the flags said about a table with its place and the command's streams.
func tableAt(cmd *cobra.Command, path string, data warmchain.Table) warmchain.Table {
	data.Path, data.Reader = path, pipedTo(cmd).table(path)
	if path == "-" {
		data.Path, data.Reader = "standard input", standardInput(cmd)
	}
	data.Note = func(text string) {
		if !strings.HasPrefix(text, predict.WarningPrefix) {
			text = "note: " + text
		}
		notify(cmd, "%s", text)
	}
	return data
}

// openModel opens MODEL, and says so if it is partial.
func openModel(cmd *cobra.Command, path string) (*warmchain.Model, error) {
	model, err := pipedTo(cmd).open(path)
	if err != nil {
		return nil, err
	}
	if about := model.Describe(); about.Partial {
		notify(cmd, "warning: %s is partial: its run had not finished, so the model is the %d draws that there were", path, about.Draws)
	}
	if warning := runs.StillOld(path); warning != "" {
		notify(cmd, "warning: %s", warning)
	}
	return model, nil
}
