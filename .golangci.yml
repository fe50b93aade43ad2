version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocognit
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocognit:
      min-complexity: 30
    # Imports point down the list in docs/internals/architecture.md.
    depguard:
      rules:
        samplers-know-no-networks:
          files: ["**/mcmc/*.go", "!$test"]
          allow: [$gostd, gonum.org, golang.org/x/sys, github.com/warmchain/warmchain/internal/base/random]
        # One rule for each wing: it may not import the wings above it, nor the public package.
        answer:
          files: ["**/internal/answer/**", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain$
        fit:
          files: ["**/internal/fit/**", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain$
            - pkg: github.com/warmchain/warmchain/internal/answer
        model:
          files: ["**/internal/model/**", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain$
            - pkg: github.com/warmchain/warmchain/internal/answer
            - pkg: github.com/warmchain/warmchain/internal/fit
        data:
          files: ["**/internal/data/**", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain$
            - pkg: github.com/warmchain/warmchain/internal/answer
            - pkg: github.com/warmchain/warmchain/internal/fit
            - pkg: github.com/warmchain/warmchain/internal/model
        base:
          files: ["**/internal/base/**", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain$
            - pkg: github.com/warmchain/warmchain/internal/answer
            - pkg: github.com/warmchain/warmchain/internal/fit
            - pkg: github.com/warmchain/warmchain/internal/model
            - pkg: github.com/warmchain/warmchain/internal/data
        plans-touch-no-run:
          files: ["**/internal/fit/plan/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/fit/rundir
            - pkg: github.com/warmchain/warmchain/internal/fit/executor
        one-way-to-draw:
          files: ["$all", "!**/internal/base/chart/*.go"]
          deny:
            - pkg: gonum.org/v1/plot

formatters:
  enable:
    - gofmt
