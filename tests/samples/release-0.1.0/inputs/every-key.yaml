name: every-key
study: assa-agyei2023
targets:
  here: {kind: local}
  wine: {kind: wine, optional: true}
  guest:
    kind: vagrant
    os: windows
    box: lab/windows
    box_version: "1.2"
    provider: libvirt
    communicator: winssh
    cpus: 2
    memory_mb: 4096
    boot_timeout: 600
    allow_emulation: true
    quiet: false
  other: {kind: vagrant, os: windows, provider: virtualbox, communicator: winrm}
  third: {kind: vagrant, os: linux, communicator: ssh}
  lab: {kind: inventory, path: hosts.ini, limit: "fast*", vault_password_file: vault.txt, quiet: true}
fallback:
  here: local
matrix:
  - variants: [standard, crt, multiprime-3, multipower, rebalanced-160, rprime-3-160]
    bits: [1024, 2048]
    operations: [keygen, encrypt, decrypt, sign, verify]
    engines: [mont, lanes, division, openssl]
    threads: [1, 2]
  - {variants: crt, bits: "512, 768", operations: SIGN}
rounds: 12
boots: 2
seconds_per_sample: 300ms
timeout: 5m
same_within: 3%
pin: false
seed: 7
tools:
  hyperfine: {linux: tools/hyperfine, windows: tools/hyperfine.exe, macos-aarch64: tools/mac}
  openssl: {macos: tools/a, linux-aarch64: tools/b, windows-aarch64: tools/c}
