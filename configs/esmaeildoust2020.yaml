# Montgomery multiplication against division, after Esmaeildoust, Zarei and Kaabi (2020).
# The paper does not say how many primes it used. See docs/replication.md.
name: esmaeildoust2020
study: esmaeildoust2020
targets:
  here: {kind: local}
matrix:
  - variants: [standard, multiprime-3]
    bits: [1024, 2048, 4096]
    operations: [decrypt]
    engines: [scalar, division]
  - variants: [multiprime-3]
    bits: [1024, 2048, 4096]
    operations: [encrypt]
    engines: [scalar, division]
  # The primes in parallel
  - variants: [multiprime-3]
    bits: [1024, 2048, 4096]
    operations: [decrypt]
    engines: [scalar]
    threads: [3]
rounds: auto
time_budget: 2m
seconds_per_sample: 0.04
seconds_in_turns: 0.1
