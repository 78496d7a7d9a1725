# The whole path with nothing to download but Debian packages: run `make box` first.
# Wine is not Windows, and without KVM the guest's CPU is emulated, so this tries out the
# machinery and says nothing about either system.
name: offline
targets:
  debian: {kind: vagrant, os: linux, box: rsalab-debian, cpus: 1, memory_mb: 1024, allow_emulation: true}
  wine: {kind: wine}
matrix:
  variants: [crt]
  bits: [512, 1024, 2048, 4096]
  operations: [keygen, sign, verify]
rounds: auto
time_budget: 100s
seconds_per_sample: 0.1
