package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
)

// Run serves until ctx ends. It then stops listening and lets the requests in hand finish.
// A client has timeout to send a request, and as long again to take the answer.
func Run(ctx context.Context, listener net.Listener, handler http.Handler, timeout time.Duration) error {
	wholeRequest := 3*timeout + time.Second // to read, predict and write
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: min(timeout, headerTimeout),
		ReadTimeout:       timeout,
		WriteTimeout:      wholeRequest,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), wholeRequest+headerTimeout)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return errors.Join(fmt.Errorf("stopping the server: %w", err), server.Close())
	}
	return nil
}
