name: nightly
targets: {here: local}
matrix: {variants: [crt], bits: [512], operations: [sign], engines: [mont, openssl]}
rounds: 3
seconds_per_sample: 0.01
