package main

import (
	"net"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/answer/serve"
	"github.com/warmchain/warmchain/internal/base/fault"
)

func newServeCommand() *cobra.Command {
	var options warmchain.HandlerOptions
	var addr string
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Answer requests for predictions over HTTP",
		Long: `Answer POST /v1/predict (JSON or CSV), GET /v1/model, GET /healthz and GET /openapi.json.
MODEL is a run folder or a model file. Ctrl-C or SIGTERM lets the requests in hand finish, then stops.`,
		Example: `  warmchain serve run --addr 127.0.0.1:8080
  curl --json '{"rows": [{"x": 1.5, "site": "hill"}]}' http://127.0.0.1:8080/v1/predict`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runServer(cmd, args[0], addr, options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&addr, "addr", "127.0.0.1:8080", "`host:port` to listen on; port 0 takes any that is free")
	flags.Int64Var(&options.MaxBodyBytes, "max-body-bytes", serve.DefaultMaxBodyBytes, "largest request, in `bytes`")
	flags.DurationVar(&options.Timeout, "timeout", serve.DefaultTimeout, "longest `time` to read a request, and again to answer it")
	addThreadsFlag(cmd, &options.Threads)
	return cmd
}

func runServer(cmd *cobra.Command, path, addr string, options warmchain.HandlerOptions) error {
	if options.MaxBodyBytes <= 0 || options.Timeout <= 0 {
		return fault.Input("{max-body-bytes} and {timeout} must be above 0")
	}
	if _, _, err := net.SplitHostPort(addr); err != nil {
		return fault.Input("{addr} %q is not a host and port: write it as 127.0.0.1:8080", addr)
	}
	model, err := openModel(cmd, path)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return fault.Input("cannot %w: choose another {addr}", err)
	}
	if local, ok := listener.Addr().(*net.TCPAddr); ok && !local.IP.IsLoopback() {
		notify(cmd, "warning: other machines can reach %s, and the server has no authentication or TLS", local)
	}
	notify(cmd, "Serving %s at http://%s", path, listener.Addr())
	return serve.Run(cmd.Context(), listener, model.Handler(options), options.Timeout)
}
