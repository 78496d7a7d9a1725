# Rebalanced RSA and Schemes A and B, after IJAFRC 1(10), 2014.
# docs/replication.md explains the keys. The published figures are the work of the authors cited.
name: ijafrc2014
study: ijafrc2014
title: Rebalanced RSA
citation: >-
  A comparison of rebalanced RSA-CRT variants, IJAFRC 1(10), October 2014.
notes:
  - >-
    The study’s set-up: Java 7 on Windows at 1.6 GHz; the mean of five keys.
  - >-
    Scheme A has the longer public exponent (568 bits against 512), so its encryption should take
    about 1.11 times as long as Scheme B’s. The table gives 31.2 ms / 84.6 ms = 0.37.
  - >-
    8 of the 34 times are 0 ms, below the clock’s resolution. No claim rests on those.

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

claims:
  - id: encrypt-scheme-a-over-rebalanced-160
    says: Scheme A encrypts 4.40× as fast as rebalanced RSA at 1024 bits
    ratio: 137.4 / 31.2
    fast: {variant: scheme-a}
    slow: {variant: rebalanced-160}
    bits: 1024
    operation: encrypt
    engines: [scalar]
  - id: encrypt-scheme-b-over-rebalanced-160
    says: Scheme B encrypts 1.62× as fast as rebalanced RSA at 1024 bits
    ratio: 137.4 / 84.6
    fast: {variant: scheme-b}
    slow: {variant: rebalanced-160}
    bits: 1024
    operation: encrypt
    engines: [scalar]
  - id: decrypt-rebalanced-160-over-scheme-a
    says: Rebalanced RSA decrypts 2.13× as fast as Scheme A at 1024 bits
    ratio: 40.4 / 19
    fast: {variant: rebalanced-160}
    slow: {variant: scheme-a}
    bits: 1024
    operation: decrypt
    engines: [scalar]
  - id: decrypt-rebalanced-160-over-scheme-b
    says: Rebalanced RSA decrypts 1.97× as fast as Scheme B at 1024 bits
    ratio: 37.4 / 19
    fast: {variant: rebalanced-160}
    slow: {variant: scheme-b}
    bits: 1024
    operation: decrypt
    engines: [scalar]
  - id: decrypt-rebalanced-160-over-standard
    says: Rebalanced RSA decrypts 7.27× as fast as standard RSA at 1024 bits
    ratio: 138.2 / 19
    fast: {variant: rebalanced-160}
    slow: {variant: standard}
    bits: 1024
    operation: decrypt
    engines: [scalar]
  - id: decrypt-rebalanced-160-over-crt
    says: Rebalanced RSA decrypts 1.97× as fast as CRT at 1024 bits
    ratio: 37.4 / 19
    fast: {variant: rebalanced-160}
    slow: {variant: crt}
    bits: 1024
    operation: decrypt
    engines: [scalar]
  - id: decrypt-rebalanced-160-over-standard-theory
    says: Rebalanced RSA decrypts 12.8× as fast as standard RSA at 1024 bits (in theory)
    ratio: 12.8
    fast: {variant: rebalanced-160}
    slow: {variant: standard}
    bits: 1024
    operation: decrypt
    engines: [scalar]
  - id: decrypt-rebalanced-160-over-crt-theory
    says: Rebalanced RSA decrypts 3.20× as fast as CRT at 1024 bits (in theory)
    ratio: 3.2
    fast: {variant: rebalanced-160}
    slow: {variant: crt}
    bits: 1024
    operation: decrypt
    engines: [scalar]
