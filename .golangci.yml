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
        parts-know-no-plan:
          files: ["**/internal/{kernel,likelihood,mlp,train,ensemble,predictive,linear,diag,scaling,table,dataset,frame,model,rundir,executor}/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/plan
            - pkg: github.com/warmchain/warmchain/internal/record
        plans-touch-no-run:
          files: ["**/internal/plan/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/rundir
            - pkg: github.com/warmchain/warmchain/internal/executor
            - pkg: github.com/warmchain/warmchain/internal/record
        records-do-no-work:
          files: ["**/internal/{kernel,likelihood,mlp,train,ensemble,predictive,linear,diag,scaling,table,dataset,frame,model,rundir,executor,plan,record}/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/posterior
        posteriors-run-no-task:
          files: ["**/internal/{kernel,likelihood,mlp,train,ensemble,predictive,linear,diag,scaling,table,dataset,frame,model,rundir,executor,plan,record,posterior}/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/pipeline
        tasks-know-no-study:
          files: ["**/internal/{kernel,likelihood,mlp,train,ensemble,predictive,linear,diag,scaling,table,dataset,frame,model,rundir,executor,plan,record,posterior,pipeline}/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/study
            - pkg: github.com/warmchain/warmchain/internal/run$
        studies-start-no-run:
          files: ["**/internal/study/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/run$
        runs-know-no-output:
          files: ["**/internal/{kernel,likelihood,mlp,train,ensemble,predictive,linear,diag,scaling,table,dataset,frame,model,rundir,executor,plan,record,posterior,pipeline,study,run}/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/report
            - pkg: github.com/warmchain/warmchain/internal/export
            - pkg: github.com/warmchain/warmchain/internal/serve
        one-way-to-draw:
          files: ["$all", "!**/internal/chart/*.go"]
          deny:
            - pkg: gonum.org/v1/plot
        internal-knows-no-library:
          files: ["**/internal/**/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain$

formatters:
  enable:
    - gofmt
