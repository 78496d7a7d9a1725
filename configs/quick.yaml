# A first look, in half a minute: this machine, and WSL 2's other side and Wine where they exist.
name: quick
targets:
  here: {kind: local}
  wsl: {kind: wsl, optional: true}
  wine: {kind: wine, optional: true}
matrix:
  - variants: [crt]
    bits: [512, 1024, 2048, 4096]
    operations: [sign, verify]
  - variants: [crt]
    bits: [1024]
    operations: [keygen]
  - variants: [standard, crt, multiprime-3]
    bits: [2048]
    operations: [decrypt]
rounds: auto
time_budget: 26.5s
seconds_per_sample: 0.02
seconds_in_turns: 0.13
