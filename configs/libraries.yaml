# Which library on which system? rsabench and five libraries, on the same keys: on this machine,
# and on WSL 2's other side and under Wine where they exist. The first run fetches about 550 MB.
name: libraries
targets:
  here: {kind: local}
  wsl: {kind: wsl, optional: true}
  wine: {kind: wine, optional: true}
matrix:
  variants: [crt]
  bits: [2048, 3072]
  # Each further operation adds minutes, because Java must warm up for every sample.
  operations: [sign]
  # `mont` takes one message at a time, as the libraries do.
  engines: [mont, libcrypto, cng, go, java, cryptography]
rounds: 5
seconds_per_sample: 0.1
seconds_in_turns: 0.25
