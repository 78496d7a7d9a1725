"""One rsalab measures on a machine at a time, whoever started it. Another waits its turn."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from rsalab.measuring.record import RunRecord, tell
from rsalab_analysis.runs.manifest import Disturbance

_POLL_SECONDS = 1.0


def lock_path() -> Path:
    # Not in TMPDIR or the cache, which differ from user to user.
    shared = tempfile.gettempdir() if sys.platform == "win32" else "/tmp"
    return Path(os.environ.get("RSALAB_LOCK") or Path(shared, "rsalab-measuring.lock"))


@contextmanager
def sole_use_of_this_machine(record: RunRecord) -> Iterator[None]:
    """The system drops the lock when its holder dies."""
    lock, began = FileLock(lock_path(), mode=0o666), time.time()
    try:
        lock.acquire(blocking=False)
    except Timeout:
        tell("Another rsalab is measuring on this machine. Waiting for it to end.")
        lock.acquire(poll_interval=_POLL_SECONDS)
        record.disturbed(Disturbance(kind="waited", time=began, seconds=time.time() - began))
    except OSError as error:
        tell(
            f"Cannot use {lock_path()} ({error.strerror}), so another rsalab on this machine would "
            "go unnoticed. RSALAB_LOCK names another file."
        )
    try:
        yield
    finally:
        lock.release()
