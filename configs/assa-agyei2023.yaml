# Windows against Linux, in VMs as small as those of Assa-Agyei and Olajide (2023).
# The boxes are the defaults, Fedora and Windows 11. See docs/vms.md and docs/replication.md.
name: assa-agyei2023
study: assa-agyei2023
targets:
  linux: {kind: vagrant, os: linux, cpus: 1, memory_mb: 2048}
  windows: {kind: vagrant, os: windows, cpus: 1, memory_mb: 2048}
fallback:
  here: {kind: local}
  wsl: {kind: wsl, optional: true}
  wine: {kind: wine, optional: true}
matrix:
  - variants: [crt]
    bits: [512, 1024, 2048, 4096]
    operations: [keygen, sign, verify]
  # The study's figures resemble those of `openssl speed`.
  - variants: [crt]
    bits: [512, 1024, 2048, 4096]
    operations: [sign, verify]
    engines: [openssl]
rounds: auto
time_budget: 12m
seconds_per_sample: 0.1
