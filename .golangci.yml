version: "2"
run:
  build-tags: [chaos, bench, browser, deploy]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - nilnesserr
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    gocritic:
      # x != x is the test for NaN.
      disabled-checks: [dupSubExpr]
  exclusions:
    presets: [std-error-handling]
    rules:
      # avo's instructions read as assembly only without a package name.
      - path: kernel/gen/
        text: dot.imports
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/mehler-mc/mehler]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
