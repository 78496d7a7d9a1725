"""Our folder on the host, and the lock by which runs take turns in it.

Like all code that runs on a host, this keeps to Python 3.8.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import signal
from collections.abc import Callable
from pathlib import Path


def own_folder(name: str | None) -> Path:
    return Path.home() / Path(str(name or ".cache/rsalab-host")).expanduser()


def boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


def _birth(pid: int) -> str | None:
    """Tells a process from a later one with the same id."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19]
        return boot_id() + ticks.decode()
    except OSError:
        return None


class Turn:
    """While held, no other run measures or unpacks on this machine."""

    def __init__(
        self, folder: Path, owner: str, seconds: int, tell: Callable[[str], None] | None = None
    ) -> None:
        self._tell = tell or (lambda state: None)
        self._owner = owner
        self._seconds = seconds
        folder.mkdir(parents=True, exist_ok=True)
        # Named for the machine, because a lab's hosts often share their home folders.
        self._path = folder / f"turn-{os.uname().nodename}"

    def __enter__(self) -> Turn:
        self._file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        holder = self._holder()
        if holder.get("owner") == self._owner:  # our own earlier attempt, whose link was cut
            self._end(holder.get("module"), os.kill)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._wait()
        self._end(self._holder().get("job"), os.killpg)
        self.note_job(None)
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._file)

    def note_job(self, pid: int | None) -> None:
        """Should we be killed, the next holder ends this process group."""
        holder = {
            "owner": self._owner,
            "module": [os.getpid(), _birth(os.getpid())],
            "job": pid and [pid, _birth(pid)],
        }
        os.pwrite(self._file, json.dumps(holder).ljust(256).encode(), 0)

    def _wait(self) -> None:
        self._tell("waiting")
        signal.signal(signal.SIGALRM, self._give_up)
        signal.alarm(self._seconds)
        fcntl.flock(self._file, fcntl.LOCK_EX)
        signal.alarm(0)
        self._tell("started")

    def _holder(self) -> dict:
        try:
            return json.loads(os.pread(self._file, 256, 0))
        except ValueError:
            return {}

    @staticmethod
    def _end(process: list | None, kill) -> None:
        if (
            process
            and process[0] != os.getpid()
            and process[1]
            and _birth(process[0]) == process[1]
        ):
            with contextlib.suppress(OSError):
                kill(process[0], signal.SIGKILL)

    def _give_up(self, *_: object) -> None:
        raise TimeoutError(f"another run has kept this host busy for {self._seconds} s")
