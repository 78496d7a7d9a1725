# BMRSA and EAMRSA, after Liu, Li, Hao and Peng (2010). See docs/replication.md.
name: liu2010
study: liu2010
targets:
  here: {kind: local}
matrix:
  # Tables III and IV
  - variants: [crt, batch-4, bmrsa-4-3]
    bits: [1024, 1536, 2048, 2560, 3072]
    operations: [decrypt]
    engines: [scalar]
  # Table I
  - variants:
      [crt, multiprime-3, multiprime-4, eamrsa-2-128, eamrsa-2-256, eamrsa-3-128, eamrsa-3-256,
       eamrsa-4-128, eamrsa-4-256]
    bits: [2048, 2304, 2560, 2816, 3072]
    operations: [decrypt]
    engines: [scalar]
  # What EAMRSA costs the sender, which the paper does not report
  - variants: [crt, eamrsa-2-128, eamrsa-3-128, eamrsa-4-128]
    bits: [2048]
    operations: [encrypt]
    engines: [scalar]
rounds: auto
time_budget: 2m
seconds_per_sample: 0.03
seconds_in_turns: 0.08
