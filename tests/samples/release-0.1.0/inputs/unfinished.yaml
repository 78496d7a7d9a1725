name: unfinished
targets: {here: local}
matrix: {variants: [crt], bits: [512], operations: [sign, verify]}
rounds: 6
seconds_per_sample: 0.05
