# Build the program first:   cc -O2 textbook.c -o textbook
# For Windows or Wine, also: python -m ziglang cc -O2 -target x86_64-windows-gnu textbook.c -o textbook.exe
# and add textbook.exe to `files`.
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
