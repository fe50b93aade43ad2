package run

import "context"

// unlessCancelled returns as soon as ctx is cancelled, and leaves work to end unheeded. It is for long
// arithmetic that writes no file and calls nothing of the caller's.
func unlessCancelled(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
