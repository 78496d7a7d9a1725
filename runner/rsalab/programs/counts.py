"""The files of counts that hyperfine feeds to a program, and what its answers to one add up to.

A stage is pushed before any count is known, so it holds a file for each rung of a ladder.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

COUNTS = "counts"
_RUNGS_AN_OCTAVE = 4
_LADDER = sorted({round(2 ** (rung / _RUNGS_AN_OCTAVE)) for rung in range(30 * _RUNGS_AN_OCTAVE)})
# Together they keep the answers under the 1 MiB that a host returns, at 8192 bits too.
_LONG_TURNS = 64
_SINGLE_TURNS = 256


@dataclass(frozen=True)
class Tally:
    count: int
    seconds: float
    warm_up_seconds: float
    singles: list[float]  # the times of single operations after the warm-up, in order of size

    def percentile(self, percent: int) -> float:
        """By nearest rank, as in rsabench."""
        return self.singles[math.ceil(len(self.singles) * percent / 100) - 1]


def rung_for(operations: int) -> int:
    return next((rung for rung in _LADDER if rung >= operations), _LADDER[-1])


def counts_of(rung: int) -> list[int]:
    """Long turns, and then single operations, which give the percentiles."""
    singles = min(rung, _SINGLE_TURNS)
    each = math.ceil((rung - singles) / _LONG_TURNS)
    return [each] * (each and math.ceil((rung - singles) / each)) + [1] * singles


def stage_counts(stage: Path) -> None:
    (stage / COUNTS).mkdir()
    for rung in _LADDER:
        lines = "".join(f"{count}\n" for count in counts_of(rung))
        (stage / COUNTS / str(rung)).write_bytes(lines.encode())


def tally(counts: Sequence[int], seconds: Sequence[float], wanted: int) -> Tally:
    """The last turns that hold `wanted` operations are timed. All before them are warm-up."""
    first, count = len(counts), 0
    while first and count < wanted:
        first -= 1
        count += counts[first]
    timed = list(zip(counts[first:], seconds[first:], strict=True))
    singles = sorted(each for operations, each in timed if operations == 1)
    return Tally(count, sum(seconds[first:]), sum(seconds[:first]), singles)
