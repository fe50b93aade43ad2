package main

import (
	"errors"
	"io"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	runs "github.com/warmchain/warmchain/internal/fit/run"
)

// addOutFlag adds the flag of a command whose answer otherwise goes to standard output.
func addOutFlag(cmd *cobra.Command, out *string) {
	cmd.Flags().StringVar(out, "out", "", "write to this `file`, which is replaced only on success")
}

// writeAnswer writes to standard output, or else to a file that is none of the paths that the answer is made from.
func writeAnswer(cmd *cobra.Command, out string, from []string, write func(io.Writer) error) (err error) {
	// A reader that has seen enough, as head does, is no failure.
	signal.Ignore(syscall.SIGPIPE)
	if out == "" || out == "-" {
		err = write(cmd.OutOrStdout())
	} else {
		sources := runs.Sources{Paths: slices.DeleteFunc(slices.Clone(from), func(path string) bool { return path == "-" })}
		if len(sources.Paths) < len(from) {
			sources.Stream = cmd.InOrStdin()
		}
		err = sources.Write(out, write)
	}
	if isClosedPipe(err) {
		return nil
	}
	return err
}

func isClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // as Windows numbers them
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
