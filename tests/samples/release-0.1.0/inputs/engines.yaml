name: engines
targets: {a: local, b: local}
matrix:
  - {variants: [crt], bits: [512], operations: [keygen, sign], engines: [mont]}
  - {variants: [crt], bits: [512], operations: [sign], engines: [lanes, openssl]}
  - {variants: [multiprime-3], bits: [1024], operations: [decrypt], threads: [2]}
  - {variants: [crt], bits: [256], operations: [sign]}
rounds: 2
seconds_per_sample: 0.01
