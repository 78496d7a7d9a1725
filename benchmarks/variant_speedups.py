"""Each variant's speed-up over `crt` beside theory, and the time to make a Scheme A key.

Run `python -m benchmarks.variant_speedups`. It exits with 1 if a goal is missed. Every sample of a
variant lies between two of `crt`, so that a change in the machine's speed touches both.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rsalab.platforms import this_platform
from rsalab.tools.build import build_rsabench

BITS = 2048
GOALS = {
    "standard": None,
    "multiprime-3": 1.7,
    "multiprime-4": 2.6,
    "multipower": 2.2,
    "rebalanced-160": 4.5,
    "rprime-3-160": None,
    "scheme-a": None,
    "scheme-b": None,
    "batch-4": 2.5,
    "bmrsa-4-3": 3.8,
    "eamrsa-4-128": 6.0,
    "dual": None,
}
SAMPLE_SECONDS = 0.1
SCHEME_A_KEYS = 21
SCHEME_A_GOAL_SECONDS = 10


def rsabench(program: Path, *arguments: object) -> dict[str, Any]:
    printed = subprocess.check_output([program, *map(str, arguments)], text=True)
    answer: dict[str, Any] = json.loads(printed or "{}")
    return answer


@dataclass
class Decryption:
    program: Path
    options: list[object]
    theory: float
    count: int

    @classmethod
    def prepare(cls, program: Path, variant: str, engine: str, folder: Path) -> "Decryption":
        cell: list[object] = ["--variant", variant, "--bits", BITS, "--engine", engine]
        rsabench(program, "keygen", *cell, "--out", folder / variant)
        facts = rsabench(program, "describe", *cell)
        group = facts["group"]
        made = cls(program, [*cell, "--key", folder / variant], facts["theory_speedup"], 8 * group)
        made.count = group * max(1, round(SAMPLE_SECONDS / made.seconds_each() / group))
        return made

    def seconds_each(self) -> float:
        loop = ["--op", "decrypt", "--count", self.count]
        return cpu_seconds(rsabench(self.program, "run", *self.options, *loop)) / self.count


def cpu_seconds(result: dict[str, Any]) -> float:
    """Other programs disturb CPU time less than the clock, which stands in where it is unknown."""
    return float(result["cpu_seconds"] or result["seconds"])


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def print_speedups(program: Path, engine: str, rounds: int, folder: Path) -> bool:
    crt = Decryption.prepare(program, "crt", engine, folder)
    others = {name: Decryption.prepare(program, name, engine, folder) for name in GOALS}
    ratios: dict[str, list[float]] = {name: [] for name in GOALS}
    baseline = [crt.seconds_each()]
    for _ in range(rounds):
        for name, other in others.items():
            seconds = other.seconds_each()
            baseline.append(crt.seconds_each())
            ratios[name].append(statistics.geometric_mean(baseline[-2:]) / seconds)

    print(f"Decryption at {BITS} bits on `{engine}`: the median of {rounds} rounds.")
    print(f"`crt` takes {statistics.median(baseline) * 1e6:.0f} microseconds.\n")
    print("| Variant | Speed-up | Quartiles | Theory | Goal |\n|---|---|---|---|---|")
    all_met = True
    for name, goal in GOALS.items():
        low, median, high = statistics.quantiles(ratios[name], method="inclusive")
        judged = "" if goal is None else f"{goal:g}, {verdict(median >= goal)}"
        all_met &= goal is None or median >= goal
        theory = others[name].theory
        print(f"| `{name}` | {median:.2f} | {low:.2f} to {high:.2f} | {theory:.2f} | {judged} |")
    return all_met


def print_scheme_a(program: Path) -> bool:
    cell = ["--variant", "scheme-a", "--bits", 1024, "--op", "keygen", "--count", 1]
    times = [
        cpu_seconds(rsabench(program, "run", *cell, "--seed", seed))
        for seed in range(SCHEME_A_KEYS)
    ]
    met = statistics.median(times) < SCHEME_A_GOAL_SECONDS
    print(
        f"\nA 1024-bit `scheme-a` key takes {statistics.median(times):.3f} s at the median of "
        f"{len(times)}, and {max(times):.3f} s at most (goal {SCHEME_A_GOAL_SECONDS} s, "
        f"{verdict(met)})."
    )
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default="scalar")
    parser.add_argument("--rounds", type=int, default=15)
    given = parser.parse_args()
    if given.rounds < 2:
        parser.error("--rounds must be 2 or more")
    program = build_rsabench(this_platform())
    print(f"CPU: {rsabench(program, 'facts').get('cpu_model', 'unknown')}")
    with tempfile.TemporaryDirectory() as folder:
        speedups_met = print_speedups(program, given.engine, given.rounds, Path(folder))
    return 0 if print_scheme_a(program) and speedups_met else 1


if __name__ == "__main__":
    sys.exit(main())
