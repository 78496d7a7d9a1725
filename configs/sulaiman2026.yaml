# Two primes against eight, after Sulaiman et al. (2026). See docs/replication.md.
name: sulaiman2026
study: sulaiman2026
targets:
  here: {kind: local}
matrix:
  variants: [crt, multiprime-8]
  bits: [1024, 2048]
  operations: [keygen, encrypt, decrypt]
  engines: [scalar]
rounds: auto
time_budget: 2m
seconds_per_sample: 0.1
