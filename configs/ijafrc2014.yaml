# Rebalanced RSA and Schemes A and B, after IJAFRC 1(10), 2014. See docs/replication.md.
name: ijafrc2014
study: ijafrc2014
targets:
  here: {kind: local}
matrix:
  - variants: [standard, crt, rebalanced-160]
    bits: [128, 256, 512, 1024, 2048]
    operations: [encrypt, decrypt]
    engines: [scalar]
  - variants: [scheme-a, scheme-b]
    bits: [1024]
    operations: [encrypt, decrypt]
    engines: [scalar]
rounds: auto
time_budget: 2m
seconds_per_sample: 0.03
seconds_in_turns: 0.1
