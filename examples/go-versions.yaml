# Go 1.20 against a current Go, on the same keys: rsalab run examples/go-versions.yaml
targets:
  here: {kind: local}
programs:
  go-1-20: {library: go, version: "1.20.14"}
  go-1-26: {library: go, version: "1.26.3"}
matrix:
  variants: [crt]
  bits: [2048]
  operations: [sign, verify, decrypt-oaep, load]
  engines: [go-1-20, go-1-26]
rounds: 8
seconds_per_sample: 0.1
