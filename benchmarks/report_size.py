"""How long a report takes to build, and how large it is, against its budgets.

    python benchmarks/report_size.py

Each report is built by `rsalab report` in a new process, so imports and reading count. The peer is
`rsalab export` of the same run, which shares those and the statistics but draws nothing.
"""

import itertools
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.folder import REPORT, write_run
from rsalab_analysis.runs.manifest import Manifest, TargetRecord, VariantRecord
from rsalab_analysis.runs.run import Sample

LARGE_SECONDS, LARGE_BYTES = 15, 5_000_000
ROUNDS = 10
OPERATIONS = ("keygen", "encrypt", "decrypt", "sign", "verify")
TARGETS = {name: TargetRecord(kind="vagrant", os=name) for name in ("linux", "windows")}


def matrix(variants: Sequence[str], engines: Sequence[str], sizes: Sequence[int]) -> list[Cell]:
    return [Cell(*row) for row in itertools.product(variants, engines, [1], sizes, OPERATIONS)]


def made_up_samples(cells: Sequence[Cell]) -> Iterator[Sample]:
    """With every digit random, since that is what makes a page large."""
    rng = random.Random(1)
    for cell in cells:
        cost = rng.uniform(1, 3) * 1e-13 * cell.bits**3
        for target, number in itertools.product(TARGETS, range(ROUNDS)):
            count = max(1, round(0.2 / cost))
            work, startup = count * cost * rng.gauss(1, 0.02), rng.gauss(2e-3, 1e-4)
            yield Sample(
                target=target,
                **cell._asdict(),
                round=number,
                count=count,
                total_seconds=work + startup,
                startup_seconds=startup,
                loop_seconds=work,
                peak_rss=rng.randrange(10**6, 10**7),
                joules=work * rng.uniform(20, 30),
                checksum=rng.randbytes(8).hex(),
            )


def store(folder: Path, cells: list[Cell]) -> None:
    now = datetime.now(UTC)
    variants = [
        VariantRecord(
            variant=variant,
            bits=bits,
            safety="unreviewed",
            safety_reason=f"A reason of about the usual length, which names the {bits} bits. " * 2,
            safety_source="A source of about the usual length, with its authors and its year.",
            public_key_bytes=bits // 8,
            private_key_bytes=bits // 2,
            ciphertext_bytes=bits // 8,
            theory_speedup=2,
        )
        for variant, bits in dict.fromkeys((cell.variant, cell.bits) for cell in cells)
    ]
    manifest = Manifest(
        run_id=folder.name,
        name=folder.name,
        started=now,
        finished=now,
        rsalab_version="0",
        rounds=ROUNDS,
        targets=TARGETS,
        cells=cells,
        variants=variants,
    )
    write_run(folder, manifest, made_up_samples(cells))


def seconds_for(*arguments: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "rsalab", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> int:
    many_variants = ["crt", *(f"rebalanced-{160 + step}" for step in range(19))]
    runs = {
        "small": matrix(["crt"], ["mont"], [512, 1024, 2048, 4096]),
        "large": matrix(many_variants, ["mont", "lanes"], range(1024, 3584, 256)),
    }
    print(f"{len(TARGETS)} targets, {ROUNDS} rounds")
    print("cells  report, s  export, s  ratio  size, MB")
    with tempfile.TemporaryDirectory() as scratch:
        for name, cells in runs.items():
            folder = Path(scratch, name)
            store(folder, cells)
            export, report = seconds_for("export", folder), seconds_for("report", folder)
            size = (folder / REPORT).stat().st_size
            figures = f"{report:9.1f}  {export:9.1f}  {report / export:5.1f}  {size / 1e6:8.2f}"
            print(f"{len(cells):5}  {figures}")
    within = report < LARGE_SECONDS and size < LARGE_BYTES
    budget = f"{LARGE_SECONDS} s and {LARGE_BYTES / 1e6:.0f} MB"
    print(f"The large report is {'within' if within else 'OVER'} its budget of {budget}.")
    return 0 if within else 1


if __name__ == "__main__":
    sys.exit(main())
