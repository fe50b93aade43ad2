package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/warmchain/warmchain"
)

// untilSignal ends at Ctrl-C, which cancels a run's Slurm jobs, or at the SIGTERM or SIGHUP of a logout, which leaves them.
func untilSignal() context.Context {
	ctx, stop := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as nohup has it
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		cause := warmchain.ErrLeaveJobs
		if <-signals == os.Interrupt {
			cause = context.Canceled
		}
		// A second signal ends the process at once. Not so a SIGHUP, since a logout sends one after its first.
		signal.Reset(os.Interrupt, syscall.SIGTERM)
		stop(cause)
	}()
	return ctx
}
