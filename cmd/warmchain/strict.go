package main

import "github.com/spf13/cobra"

// strictFlag turns a poor verdict into an exit status, once the command has printed its result.
type strictFlag bool

func addStrictFlag(cmd *cobra.Command, verdicts string) *strictFlag {
	return (*strictFlag)(cmd.Flags().Bool("strict", false, "exit with status 3 unless "+verdicts+" is ok"))
}

func (strict strictFlag) check(verdict string) error {
	if strict && verdict != "ok" {
		return errStrict
	}
	return nil
}
