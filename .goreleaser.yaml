version: 2
project_name: warmchain

before:
  hooks:
    - mkdir -p completions
    - sh -c 'for shell in bash zsh fish powershell; do CGO_ENABLED=0 go run -trimpath ./cmd/warmchain completion $shell >completions/warmchain.$shell || exit; done'
    - sh -c 'go run ./scripts/notices >THIRD-PARTY-NOTICES.txt'
    - scripts/build-wheels.sh wheels

builds:
  - main: ./cmd/warmchain
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/warmchain/warmchain.releaseVersion=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    files:
      - README*
      - CHANGELOG.md
      - LICENSE*
      - THIRD-PARTY-NOTICES.txt
      - completions/*
      - docs
      - recipes

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: wheels/*.whl

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .ShortCommit }}"

release:
  github: { owner: warmchain, name: warmchain }
  draft: true
  extra_files:
    - glob: wheels/*.whl
