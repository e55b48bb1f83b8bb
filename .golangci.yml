version: "2"

run:
  tests: true
  # The window's tags, so that the code behind them is checked too.
  build-tags: [desktop, production, webkit2_41, live, packages, replay, install, apps]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - lll
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        one-json-package:
          # policy/args needs the Number that its schema validator takes.
          files: ["!$test", "!**/test/**", "!**/build/**", "!**/policy/args/**"]
          deny:
            - pkg: encoding/json
              desc: use github.com/go-json-experiment/json
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # ST1005 is off because errors that a person reads are whole sentences.
      checks: [all, -ST1005, -QF1001, -QF1008]
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
