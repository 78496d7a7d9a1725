# Build the program first: cc -O2 textbook.c -o textbook
# For a Windows or Wine target, build textbook.exe too, and add it to `files`.
targets: {here: local}
programs:
  textbook:
    command: [./textbook]
    files: [textbook]
    variants: [standard]
    operations: [encrypt, decrypt]
    warm_up: 20ms  # compiled code has no JIT to wait for
matrix:
  variants: [standard]
  bits: [1024, 2048]
  operations: [encrypt, decrypt]
  engines: [scalar, textbook]
