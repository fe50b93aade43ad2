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
        # Each rule names the packages that may import a layer, so a new package starts at the bottom.
        products-are-used-from-above:
          files: ["**/internal/**/*.go", "!$test", "!**/internal/{report,export,serve,explain,suggest,explore,speed}/**"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/report
            - pkg: github.com/warmchain/warmchain/internal/export
            - pkg: github.com/warmchain/warmchain/internal/serve
            - pkg: github.com/warmchain/warmchain/internal/suggest
            - pkg: github.com/warmchain/warmchain/internal/explore
            - pkg: github.com/warmchain/warmchain/internal/speed
        runs-are-used-from-above:
          files: ["**/internal/**/*.go", "!$test", "!**/internal/{report,export,serve,explain,suggest,explore,speed,run}/**"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/run$
        explanations-are-used-from-above:
          files: ["**/internal/**/*.go", "!$test", "!**/internal/{report,export,serve,explain,suggest,explore,speed,run}/**"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/explain
        studies-are-used-from-above:
          files: ["**/internal/**/*.go", "!$test", "!**/internal/{report,export,serve,explain,suggest,explore,speed,run,study}/**"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/study
        tasks-are-used-from-above:
          files: ["**/internal/**/*.go", "!$test", "!**/internal/{report,export,serve,explain,suggest,explore,speed,run,study,pipeline}/**"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/pipeline
        posteriors-are-used-from-above:
          files: ["**/internal/**/*.go", "!$test", "!**/internal/{report,export,serve,explain,suggest,explore,speed,run,study,pipeline,posterior,output}/**"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/posterior
            - pkg: github.com/warmchain/warmchain/internal/output
        records-are-used-from-above:
          files: ["**/internal/**/*.go", "!$test", "!**/internal/{report,export,serve,explain,suggest,explore,speed,run,study,pipeline,posterior,output,record}/**"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/record
        plans-are-used-from-above:
          files: ["**/internal/**/*.go", "!$test", "!**/internal/{report,export,serve,explain,suggest,explore,speed,run,study,pipeline,posterior,output,record,plan}/**"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/plan
        files-are-used-from-above:
          files: ["**/internal/**/*.go", "!$test", "!**/internal/{report,export,serve,explain,suggest,explore,speed,run,study,pipeline,posterior,output,record,plan,executor,rundir,model,frame,atomicfile}/**"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/executor
            - pkg: github.com/warmchain/warmchain/internal/rundir
            - pkg: github.com/warmchain/warmchain/internal/model
            - pkg: github.com/warmchain/warmchain/internal/frame
            - pkg: github.com/warmchain/warmchain/internal/atomicfile
        tables-are-used-from-above:
          files: ["**/internal/**/*.go", "!$test", "!**/internal/{report,export,serve,explain,suggest,explore,speed,run,study,pipeline,posterior,output,record,plan,executor,rundir,model,frame,atomicfile,dataset,table,plain}/**"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/dataset
            - pkg: github.com/warmchain/warmchain/internal/table
        plans-touch-no-run:
          files: ["**/internal/plan/*.go", "!$test"]
          deny:
            - pkg: github.com/warmchain/warmchain/internal/rundir
            - pkg: github.com/warmchain/warmchain/internal/executor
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
