"""What a whole `rsalab run` costs, over the commands that it times.

Takes the arguments of `rsalab run`. Run it twice: the first run fills the cache.
"""

import subprocess
import sys
import time
from pathlib import Path

from rsalab import load_run


def main() -> None:
    began = time.monotonic()
    command = [sys.executable, "-m", "rsalab", "run", *sys.argv[1:]]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    whole = time.monotonic() - began
    results = load_run(Path(done.stdout.splitlines()[-1]).parent)
    samples = results.samples
    # Each timed command once: a run of `openssl speed` books each second to one cell.
    timed = samples["total_seconds"].sum() + samples["startup_seconds"].sum()
    timed += results.turns["total_seconds"].sum()
    rounds = samples["time"].max() - samples["time"].min()
    print(done.stdout, end="")
    print(f"Timed commands: {timed:.1f} s. Whole run: {whole:.1f} s, {whole / timed:.2f} times.")
    print(f"From the first sample to the last: {rounds:.1f} s.")


if __name__ == "__main__":
    main()
