"""A program of known speed: `burdened_program.py PERCENT ...` does that much more work than asked.

It speaks the protocol of docs/programs.md, for a variant of its own.
"""

import sys
import time

percent_more, owed, result = int(sys.argv[1]), 50, 0
modulus = 2**1024 - 105
message = modulus // 3
print("ready 1", flush=True)
for line in sys.stdin:
    count, owed = divmod(int(line) * (100 + percent_more) + owed, 100)
    began = time.perf_counter()
    for _ in range(count):
        result = pow(message, 65537, modulus)
    print(f"{time.perf_counter() - began:.9f} {result:0256x}", flush=True)
