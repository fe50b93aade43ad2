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
    # Imports point down the list in docs/architecture.md.
    depguard:
      rules:
        samplers-know-no-networks:
          files: ["**/mcmc/*.go", "!$test"]
          allow: [$gostd, gonum.org, golang.org/x/sys, github.com/warmchain/warmchain/internal/random]
        numerics-know-no-files:
          files:
            - "**/internal/{kernel,mlp,train,ensemble,predictive,linear,diag,scaling}/*.go"
            - "!$test"
          deny:
            - pkg: github.com/warmchain/warmchain/internal/table
            - pkg: github.com/warmchain/warmchain/internal/dataset
            - pkg: github.com/warmchain/warmchain/internal/model
            - pkg: github.com/warmchain/warmchain/internal/rundir
        parts-know-no-pipeline:
          files:
            - "**/internal/{kernel,mlp,train,ensemble,predictive,linear,diag,scaling,table,dataset,frame,model,rundir,executor}/*.go"
            - "!$test"
          deny:
            - pkg: github.com/warmchain/warmchain/internal/pipeline
            - pkg: github.com/warmchain/warmchain/internal/study
            - pkg: github.com/warmchain/warmchain/internal/report
            - pkg: github.com/warmchain/warmchain/internal/export
            - pkg: github.com/warmchain/warmchain/internal/serve
        internal-knows-no-library:
          files: ["**/internal/**/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain$

formatters:
  enable:
    - gofmt
