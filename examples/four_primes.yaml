targets: {here: local}
programs:
  mine:
    command: [python3, four_primes.py]
    files: [four_primes.py]
    variants: [crt, four-primes]
    operations: [decrypt]
matrix:
  variants: [crt, four-primes]
  bits: [2048]
  operations: [decrypt]
  engines: [mine]
