# About 75 s on this machine, for `make nightly`. Every cell takes turns with the fixed reference.
# Many short rounds give each cell many chances of a moment when no neighbour shares the core.
name: nightly
targets:
  here: {kind: local}
matrix:
  - variants: [crt]
    bits: [2048]
    operations: [sign, verify]
    engines: [mont, scalar]
  - variants: [standard, multiprime-3, multipower, rebalanced]
    bits: [2048]
    operations: [decrypt]
reference: true
rounds: 36
seconds_per_sample: 0.02
seconds_in_turns: 0.1
