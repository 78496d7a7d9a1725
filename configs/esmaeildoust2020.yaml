# Montgomery multiplication against division, after Esmaeildoust, Zarei and Kaabi (2020).
# docs/replication.md explains the keys. The published figures are the work of the authors cited.
name: esmaeildoust2020
study: esmaeildoust2020
title: Montgomery multiplication
citation: >-
  Esmaeildoust, Zarei and Kaabi, “Efficient Implementation of Multi-prime RSA using Montgomery
  Multiplication”, 2020.
notes:
  - >-
    The study’s set-up: Matlab on a Core i5, with the primes decrypted in parallel.
  - >-
    Decryption time about doubles with the key size (0.635 / 0.273 = 2.33, then 1.382 / 0.635 =
    2.18), where the arithmetic grows about 2³ = 8 times. Costs other than the arithmetic may
    dominate.
  - >-
    The number of primes is not stated, and we take three. We test Montgomery decryption both on one
    thread and with the primes in parallel.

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

claims:
  - id: montgomery-encrypt-1024
    says: Montgomery multiplication encrypts 1.28× as fast as multi-prime RSA by division at 1024
      bits
    ratio: 0.486 / 0.381
    fast: {variant: multiprime-3, engine: scalar}
    slow: {variant: multiprime-3, engine: division}
    bits: 1024
    operation: encrypt
  - id: montgomery-encrypt-2048
    says: Montgomery multiplication encrypts 1.08× as fast as multi-prime RSA by division at 2048
      bits
    ratio: 0.918 / 0.848
    fast: {variant: multiprime-3, engine: scalar}
    slow: {variant: multiprime-3, engine: division}
    bits: 2048
    operation: encrypt
  - id: montgomery-encrypt-4096
    says: Montgomery multiplication encrypts 1.08× as fast as multi-prime RSA by division at 4096
      bits
    ratio: 1.807 / 1.672
    fast: {variant: multiprime-3, engine: scalar}
    slow: {variant: multiprime-3, engine: division}
    bits: 4096
    operation: encrypt
  - id: montgomery-decrypt-1024
    says: Montgomery multiplication decrypts 1.23× as fast as multi-prime RSA by division at 1024
      bits
    ratio: 0.335 / 0.273
    fast: {variant: multiprime-3, engine: scalar}
    slow: {variant: multiprime-3, engine: division}
    bits: 1024
    operation: decrypt
  - id: montgomery-decrypt-2048
    says: Montgomery multiplication decrypts 1.08× as fast as multi-prime RSA by division at 2048
      bits
    ratio: 0.687 / 0.635
    fast: {variant: multiprime-3, engine: scalar}
    slow: {variant: multiprime-3, engine: division}
    bits: 2048
    operation: decrypt
  - id: montgomery-decrypt-4096
    says: Montgomery multiplication decrypts 1.08× as fast as multi-prime RSA by division at 4096
      bits
    ratio: 1.487 / 1.382
    fast: {variant: multiprime-3, engine: scalar}
    slow: {variant: multiprime-3, engine: division}
    bits: 4096
    operation: decrypt
  - id: parallel-montgomery-decrypt-1024
    says: Montgomery multiplication with the primes in parallel decrypts 1.23× as fast as
      multi-prime RSA by division at 1024 bits
    ratio: 0.335 / 0.273
    fast: {variant: multiprime-3, engine: scalar, threads: 3}
    slow: {variant: multiprime-3, engine: division}
    bits: 1024
    operation: decrypt
  - id: parallel-montgomery-decrypt-2048
    says: Montgomery multiplication with the primes in parallel decrypts 1.08× as fast as
      multi-prime RSA by division at 2048 bits
    ratio: 0.687 / 0.635
    fast: {variant: multiprime-3, engine: scalar, threads: 3}
    slow: {variant: multiprime-3, engine: division}
    bits: 2048
    operation: decrypt
  - id: parallel-montgomery-decrypt-4096
    says: Montgomery multiplication with the primes in parallel decrypts 1.08× as fast as
      multi-prime RSA by division at 4096 bits
    ratio: 1.487 / 1.382
    fast: {variant: multiprime-3, engine: scalar, threads: 3}
    slow: {variant: multiprime-3, engine: division}
    bits: 4096
    operation: decrypt
  - id: multiprime-decrypt-1024
    says: Multi-prime RSA by division decrypts 1.92× as fast as standard RSA by division at 1024
      bits
    ratio: 0.643 / 0.335
    fast: {variant: multiprime-3, engine: division}
    slow: {variant: standard, engine: division}
    bits: 1024
    operation: decrypt
  - id: multiprime-decrypt-2048
    says: Multi-prime RSA by division decrypts 1.30× as fast as standard RSA by division at 2048
      bits
    ratio: 0.895 / 0.687
    fast: {variant: multiprime-3, engine: division}
    slow: {variant: standard, engine: division}
    bits: 2048
    operation: decrypt
  - id: multiprime-decrypt-4096
    says: Multi-prime RSA by division decrypts 1.19× as fast as standard RSA by division at 4096
      bits
    ratio: 1.768 / 1.487
    fast: {variant: multiprime-3, engine: division}
    slow: {variant: standard, engine: division}
    bits: 4096
    operation: decrypt
