targets: {here: local}
matrix: {variants: [crt], bits: [2048], operations: [sign]}
precision: 1.5%
time_budget: 8h
