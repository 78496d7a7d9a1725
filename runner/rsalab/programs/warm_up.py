"""When a program's speed has settled, from the times of equal turns at even steps of a watch."""

import statistics
from collections.abc import Sequence

_WINDOW = 7  # turns, whose median outlasts a collection or a neighbour's slice
_SETTLED = 1.05  # times the final time
_HAS_JIT = 1.2  # a smaller gain cannot be told from a machine's changing speed
_STILL_GAINING = 1.25
_STALLED = 10
_COMPILING = 3  # more than a busy neighbour costs


def _windows(times: Sequence[float]) -> list[float]:
    return [statistics.median(times[at : at + _WINDOW]) for at in range(len(times) - _WINDOW + 1)]


def is_compiling(times: Sequence[float]) -> bool:
    """A JIT gains in steps, so a short watch that shows one may have missed the last."""
    windows = _windows(times)
    return max(windows) > _COMPILING * min(windows)


def settled_share(times: Sequence[float]) -> float | None:
    """The part of the watch that passed before the final speed; None if that may lie beyond it."""
    windows = _windows(times)
    late = windows[len(windows) * 2 // 3 :]
    # Noise only adds time, so the final speed is that of the quicker late windows.
    final = statistics.quantiles(late, n=4)[0]
    if min(windows[: len(windows) * 2 // 3]) > _STILL_GAINING * final:
        return None
    slow = _HAS_JIT * statistics.median(late)
    if windows[0] <= slow:  # so at most its very first turns were slow
        return next(at for at, time in enumerate(times) if time <= slow) / len(times)
    first = next(at for at, window in enumerate(windows) if window <= _SETTLED * final)
    # A compiler may stop the work once more, for little gain. Stalls that go on are a collector's.
    stalls = [at + 1 for at, time in enumerate(times) if time > _STALLED * final]
    compiled = max(stalls, default=0)
    has_stopped = compiled <= len(times) * 2 // 3
    return max(first + _WINDOW // 2, compiled if has_stopped else 0) / len(times)
