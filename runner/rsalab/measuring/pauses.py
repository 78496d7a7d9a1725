"""Noticing that this machine slept, or that rsalab was frozen."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rsalab.measuring.record import RunRecord, tell
from rsalab_analysis.runs.manifest import Disturbance

TICK_SECONDS = 1.0
SHORTEST_PAUSE = 4.0  # far longer than a busy machine keeps a thread waiting


class Pauses:
    """Goes by the wall clock, since the monotonic one stands still in some systems' sleep."""

    def __init__(self, record: RunRecord) -> None:
        self._record, self._lock = record, threading.Lock()
        self._seen = time.time(), time.monotonic()
        self._total = self._total_monotonic = 0.0

    def total(self) -> float:
        """The seconds paused so far."""
        with self._lock:
            now = time.time(), time.monotonic()
            gap, monotonic_gap = now[0] - self._seen[0], now[1] - self._seen[1]
            self._seen = now
            if gap > SHORTEST_PAUSE:
                self._total += gap
                self._total_monotonic += monotonic_gap
                tell(f"This machine slept, or rsalab was frozen, for {gap:,.0f} s.")
                self._record.disturbed(Disturbance(kind="pause", time=now[0], seconds=gap))
            return self._total

    def clock(self) -> float:
        """Monotonic seconds, without the pauses."""
        self.total()
        return time.monotonic() - self._total_monotonic

    @contextmanager
    def watching(self) -> Iterator[None]:
        def watch() -> None:
            while not ended.wait(TICK_SECONDS):
                self.total()

        ended, self._seen = threading.Event(), (time.time(), time.monotonic())
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
