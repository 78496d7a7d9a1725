# Two versions of OpenSSL on the same keys: rsalab run examples/openssl-versions.yaml
targets:
  here: {kind: local}
programs:
  openssl-3-0: {library: libcrypto, version: "3.0.20"}
  openssl-4-0: {library: libcrypto, version: "4.0.1"}
matrix:
  variants: [crt]
  bits: [2048, 3072]
  operations: [sign, verify, decrypt-oaep]
  engines: [openssl-3-0, openssl-4-0]
rounds: 8
seconds_per_sample: 0.1
