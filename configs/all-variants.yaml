# Every variant on this machine, with the papers' parameters. Decryption is where they differ most;
# the other operations show what each pays for its gain.
name: all-variants
targets:
  here: {kind: local}
matrix:
  - variants: &variants
      - standard
      - crt
      - multiprime-3
      - multiprime-4
      - multipower
      - rebalanced-160
      - rprime-3-160
      - scheme-a
      - scheme-b
      - batch-4
      - bmrsa-4-3
      - eamrsa-4-128
      - dual
    bits: [1024, 2048]
    operations: [keygen, encrypt, decrypt, sign, verify]
  - variants: *variants
    bits: [4096]
    operations: [decrypt]
  # How each variant's gain changes with the vector unit
  - variants: *variants
    bits: [2048]
    operations: [decrypt]
    engines: [scalar, lanes]
rounds: auto
time_budget: 5m
seconds_per_sample: 0.04
seconds_in_turns: 0.08
