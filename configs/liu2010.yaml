# BMRSA and EAMRSA, after Liu, Li, Hao and Peng (2010).
# docs/replication.md explains the keys. The published figures are the work of the authors cited.
name: liu2010
study: liu2010
title: BMRSA and EAMRSA
citation: >-
  Liu, Li, Hao and Peng, “Two Efficient Variants of the RSA Cryptosystem”, 2010.
notes:
  - >-
    The study’s set-up: OpenSSL 0.9.8k on Windows XP and a 1.5 GHz Celeron M.
  - >-
    12 of the 15 times in Table III are within 1.5 ms of a multiple of 15.6 ms, the tick of the
    Windows clock (31 ≈ 2 ticks, 47 ≈ 3 ticks, 78 ≈ 5 ticks); chance would give 3. The shorter
    times, and the ratios made from them, are therefore coarse.
  - >-
    7 of the 10 printed means differ from the mean of their printed cells: EA1M4RSA 7.06 against
    7.13; EA1M3RSA 5.19 against 5.60; EA2M4RSA 4.63 against 4.38; EA1RSA 4.14 against 4.38; EA2M3RSA
    3.38 against 3.43; EA2RSA 2.74 against 2.70; M3RSA 2.21 against 2.06. We test the means as
    printed, over the sizes of those cells.
  - >-
    Our mean over sizes is geometric. Of the published cells, it would be at most 5.7% below the
    arithmetic mean.
  - >-
    EAMRSA moves work to the sender, and its cost of encryption is not reported. This study’s matrix
    measures it.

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

claims:
  - id: bmrsa-4-3
    says: BMRSA (bmrsa-4-3) decrypts 5.08× as fast as CRT on average from 1024 to 3072 bits
    ratio: 5.08
    fast: {variant: bmrsa-4-3}
    slow: {variant: crt}
    bits: [1024, 1536, 2048, 2560, 3072]
    operation: decrypt
    engines: [scalar]
  - id: batch-4
    says: Batch RSA (batch-4) decrypts 2.90× as fast as CRT on average from 1024 to 3072 bits
    ratio: 2.90
    fast: {variant: batch-4}
    slow: {variant: crt}
    bits: [1024, 1536, 2048, 2560, 3072]
    operation: decrypt
    engines: [scalar]
  - id: eamrsa-4-128
    says: EA1M4RSA (eamrsa-4-128) decrypts 7.06× as fast as CRT on average from 2048 to 3072 bits
    ratio: 7.06
    fast: {variant: eamrsa-4-128}
    slow: {variant: crt}
    bits: [2048, 2304, 2560, 2816, 3072]
    operation: decrypt
    engines: [scalar]
  - id: eamrsa-3-128
    says: EA1M3RSA (eamrsa-3-128) decrypts 5.19× as fast as CRT on average from 2048 to 3072 bits
    ratio: 5.19
    fast: {variant: eamrsa-3-128}
    slow: {variant: crt}
    bits: [2048, 2304, 2560, 2816, 3072]
    operation: decrypt
    engines: [scalar]
  - id: eamrsa-4-256
    says: EA2M4RSA (eamrsa-4-256) decrypts 4.63× as fast as CRT on average from 2048 to 3072 bits
    ratio: 4.63
    fast: {variant: eamrsa-4-256}
    slow: {variant: crt}
    bits: [2048, 2304, 2560, 2816, 3072]
    operation: decrypt
    engines: [scalar]
  - id: eamrsa-2-128
    says: EA1RSA (eamrsa-2-128) decrypts 4.14× as fast as CRT on average from 2048 to 3072 bits
    ratio: 4.14
    fast: {variant: eamrsa-2-128}
    slow: {variant: crt}
    bits: [2048, 2304, 2560, 2816, 3072]
    operation: decrypt
    engines: [scalar]
  - id: eamrsa-3-256
    says: EA2M3RSA (eamrsa-3-256) decrypts 3.38× as fast as CRT on average from 2048 to 3072 bits
    ratio: 3.38
    fast: {variant: eamrsa-3-256}
    slow: {variant: crt}
    bits: [2048, 2304, 2560, 2816, 3072]
    operation: decrypt
    engines: [scalar]
  - id: eamrsa-2-256
    says: EA2RSA (eamrsa-2-256) decrypts 2.74× as fast as CRT on average from 2048 to 3072 bits
    ratio: 2.74
    fast: {variant: eamrsa-2-256}
    slow: {variant: crt}
    bits: [2048, 2304, 2560, 2816, 3072]
    operation: decrypt
    engines: [scalar]
  - id: multiprime-4
    says: M4RSA (multiprime-4) decrypts 2.92× as fast as CRT on average from 2048 to 3072 bits
    ratio: 2.92
    fast: {variant: multiprime-4}
    slow: {variant: crt}
    bits: [2048, 2304, 2560, 2816, 3072]
    operation: decrypt
    engines: [scalar]
  - id: multiprime-3
    says: M3RSA (multiprime-3) decrypts 2.21× as fast as CRT on average from 2048 to 3072 bits
    ratio: 2.21
    fast: {variant: multiprime-3}
    slow: {variant: crt}
    bits: [2048, 2304, 2560, 2816, 3072]
    operation: decrypt
    engines: [scalar]
  - id: multiprime-4-theory
    says: M4RSA (multiprime-4) decrypts 4.00× as fast as CRT on average from 2048 to 3072 bits (in
      theory, B²/4)
    ratio: 4
    fast: {variant: multiprime-4}
    slow: {variant: crt}
    bits: [2048, 2304, 2560, 2816, 3072]
    operation: decrypt
    engines: [scalar]
  - id: multiprime-3-theory
    says: M3RSA (multiprime-3) decrypts 2.25× as fast as CRT on average from 2048 to 3072 bits (in
      theory, B²/4)
    ratio: 2.25
    fast: {variant: multiprime-3}
    slow: {variant: crt}
    bits: [2048, 2304, 2560, 2816, 3072]
    operation: decrypt
    engines: [scalar]
