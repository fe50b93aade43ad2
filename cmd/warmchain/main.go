// Command warmchain fits Bayesian neural networks to tables and predicts with uncertainty.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/terminal"
)

const (
	exitDone        = 0
	exitFailure     = 1
	exitBadInput    = 2
	exitStrict      = 3
	exitInterrupted = 130
)

// errStrict is returned when --strict turns a poor verdict into a failure.
var errStrict = fault.Errorf("the run did not pass the {strict} check")

// spareHeap is the percentage by which the heap may outgrow what is in use. Go's 100 would double the
// memory of a long table, whose numbers hold no pointers and cost the collector next to nothing.
const spareHeap = 10

func main() {
	debug.SetGCPercent(spareHeap)
	// ballast counts as in use, but is never touched and so takes no memory. It keeps a small job from collecting at every megabyte.
	ballast := make([]byte, 128<<20)
	status := run(untilSignal(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}

// run is the whole program behind its streams, and returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root, started := newRootCommand(args)
	root.SetIn(stdin)
	root.SetOut(terminal.Guard(stdout))
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	fmt.Fprintln(stderr, "warmchain:", terminal.Printable(fault.Spell(err, fault.Names(pipedIn(ctx).names))))
	switch {
	case !*started:
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitBadInput
	case errors.Is(err, context.Canceled) || ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, errStrict):
		return exitStrict
	case fault.IsInput(err):
		return exitBadInput
	}
	return exitFailure
}
