"""The fixed reference in a run: how fast its kernels were, and each cell against them.

A neighbour on the core's other hardware thread slows each kind of code by a factor of its own.
But even a busy neighbour pauses, and the turns that it spares all take the same time. There, a
cell's time over a kernel's is a ratio of cycles, which is the same on every night.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rsalab_analysis.regressions.levels import Level, Speed, speed_of_rounds
from rsalab_analysis.runs.cell import CELL_COLUMNS, Cell
from rsalab_analysis.runs.run import KernelTurns, Run
from rsalab_analysis.statistics.estimate import Floats
from rsalab_analysis.statistics.rounds import Series

# A kernel's speed is in millions of counts a second, which is about 1. A cell's ratio to it is
# then near the cell's operations a second.
_COUNTS = 1e6
_PEAK_WIDTH = 0.005
_NEAR_FASTEST = 0.07  # beyond this, a peak is a steady neighbour's
_HALVES = 7  # of a night's rounds, whose peaks give the error
# A peak that holds only this share of the turns may be no more than their fastest few.
_FAINT_SHARE, _FAINT_ERROR = 0.005, 0.03
_FEWEST_ROUNDS = 3


class _Beside(NamedTuple):
    """A sample, and the reference that was taken with it."""

    series: Series
    round: int
    operations: float  # of one turn
    turn_nanoseconds: list[int] | None
    reference: dict[str, KernelTurns]


def _beside_reference(run: Run) -> Iterator[_Beside]:
    samples = run.samples
    if samples["reference"].isna().all():
        return
    carriers = samples[samples["reference"].notna()]
    of_group = dict(zip(carriers["group"], carriers["reference"], strict=True))
    names = ["target", "round", "group", "count", "turns", "turn_nanoseconds", "reference"]
    columns = (samples[name].tolist() for name in [*names, *CELL_COLUMNS])
    for target, number, group, count, turns, times, own, *cell in zip(*columns, strict=True):
        if reference := of_group.get(group) if isinstance(group, str) else own:
            each = count / turns if turns > 0 else 0
            yield _Beside((target, Cell(*cell)), number, each, times, reference)


def kernel_speeds(run: Run) -> dict[str, dict[str, Speed]]:
    """By target and kernel. Stalls count, as they do in the whole processes that this is for."""
    seconds: dict[tuple[str, str], dict[int, set[float]]] = defaultdict(lambda: defaultdict(set))
    for each in _beside_reference(run):
        for kernel, turns in each.reference.items():
            seconds[each.series[0], kernel][each.round].add(turns.seconds / turns.count)
    found: dict[str, dict[str, Speed]] = defaultdict(dict)
    for (target, kernel), rounds in seconds.items():
        times = np.array([sum(rounds[number]) / len(rounds[number]) for number in sorted(rounds)])
        found[target][kernel] = speed_of_rounds(-np.log(times * _COUNTS))
    return dict(found)


def ratios_in_turns(run: Run) -> dict[Series, dict[str, Level]]:
    """By series and kernel. Not for `keygen`, whose quick turns are lucky keys."""
    taken: dict[Series, dict[int, _Beside]] = defaultdict(dict)
    for each in _beside_reference(run):
        lengths = {len(turns.turn_nanoseconds) for turns in each.reference.values()}
        is_whole = each.operations > 0 and lengths == {len(each.turn_nanoseconds or ())}
        if is_whole and each.series[1].operation != "keygen":
            taken[each.series][each.round] = each  # turns that were taken again replace the first
    return {
        series: _in_quiet_turns(list(rounds.values()))
        for series, rounds in taken.items()
        if len(rounds) >= _FEWEST_ROUNDS
    }


def _log_seconds(each: _Beside, kernels: list[str]) -> Floats:
    """Of a count. A row for the cell and then one for each kernel; a column for each turn."""
    sides = [each.reference[kernel] for kernel in kernels]
    counts = np.array([each.operations, *(side.count / _COUNTS for side in sides)])
    times = np.array([each.turn_nanoseconds, *(side.turn_nanoseconds for side in sides)], float)
    return np.asarray(np.log(np.maximum(times, 1) / (1e9 * counts[:, None])))


def _quiet_peak(log_seconds: Floats) -> tuple[float, float]:
    """The time of an undisturbed turn, and the share of the turns that took it.

    That is the first peak which is at least half as high as the highest. The very fastest turns
    will not do: they had a higher clock, which some nights never see.
    """
    times = np.sort(log_seconds)
    near = times[times <= times[len(times) // 200] + _NEAR_FASTEST]
    heights = np.searchsorted(times, near + _PEAK_WIDTH) - np.arange(len(near))
    foot = int(np.argmax(2 * heights >= heights.max()))
    top = foot + int(np.argmax(heights[foot : foot + heights[foot]]))
    return float(times[top + heights[top] // 2]), (heights[top] - 1) / len(times)


def _in_quiet_turns(rounds: list[_Beside]) -> dict[str, Level]:
    kernels = sorted(set.intersection(*(set(each.reference) for each in rounds)))
    times = [_log_seconds(each, kernels) for each in rounds]

    def peaks(chosen: list[Floats]) -> Floats:
        return np.array([_quiet_peak(side) for side in np.hstack(chosen)])

    whole, shares = peaks(times).T
    # Balanced repeated replication: half of the rounds is off by about the whole's own error.
    halves = (
        [each for at, each in enumerate(times) if (at & pattern).bit_count() % 2 == pattern % 2]
        for pattern in range(1, _HALVES + 1)
    )
    off = np.array([peaks(half)[:, 0] - whole for half in halves])
    squares = (off[:, 1:] - off[:, :1]) ** 2
    faint = _FAINT_ERROR * (_FAINT_SHARE / max(shares[0], _FAINT_SHARE)) ** 2
    errors = np.hypot(np.sqrt(squares.mean(axis=0)), faint)
    return {
        kernel: Level(float(value), float(error), min(_HALVES, len(rounds) - 1.0))
        for kernel, value, error in zip(kernels, whole[1:] - whole[0], errors, strict=True)
    }
