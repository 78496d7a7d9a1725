# An rsalab experiment. `rsalab plan FILE` shows what it would do, and `rsalab run FILE` does it.

# Where to measure. The others are compared with the first.
targets:
  here: {kind: local}
  # The other system of a Windows machine that has WSL 2, and Wine where it is installed:
  wsl: {kind: wsl, optional: true}
  wine: {kind: wine, optional: true}
  # Virtual machines, which need Vagrant and a hypervisor:
  # linux: {kind: vagrant, os: linux}
  # windows: {kind: vagrant, os: windows}

# What to measure: every combination of these. `rsalab list` shows the names.
matrix:
  variants: [crt, multiprime-3]  # crt is the usual RSA; speed-ups are over it
  bits: [2048]
  operations: [sign, verify]
  # engines: [mont, libcrypto, go]  # mont is rsalab's own code; libraries are fetched on first use
  # workers: [1, all]  # independent copies at once

# A program of your own, in any language:
# programs:
#   mine: {command: [python3, mine.py], files: [mine.py], variants: [crt], operations: [sign]}

# How long: until each comparison has a verdict, or the time is up. `rounds` may also be a number.
rounds: auto
time_budget: 2min
