# About six minutes on this machine, for `make nightly`. Each cell is judged on its ratio to
# OpenSSL in the same rounds. One key size and many short rounds make that ratio tight enough to
# show a step of 5%; each further size for OpenSSL would add 2 s to every round.
name: nightly
targets:
  here: {kind: local}
matrix:
  - variants: [crt]
    bits: [2048]
    operations: [sign, verify]
    engines: [mont, openssl]
  - variants: [standard, multiprime-3, multipower, rebalanced]
    bits: [2048]
    operations: [decrypt]
rounds: 96
seconds_in_turns: 0  # OpenSSL takes none
seconds_per_sample: 0.2
