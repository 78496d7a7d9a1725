"""Runs one job, asleep in a single system call for as long as the job is silent."""

from __future__ import annotations

import base64
import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

OUTPUT_LIMIT = 1 << 20  # bytes kept of each stream; a real job prints a few thousand
NOT_STARTED = 127
_LONGEST_SLEEP = 86_400


def run_job(job: dict, folder: Path, started: Callable[[int], None], lost: tuple[int, int]) -> dict:
    """`lost` is the descriptor and the `poll` events that show that the controller has gone."""
    try:
        process = subprocess.Popen(
            job["argv"],
            executable=folder / job["argv"][0],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        return _result(NOT_STARTED, b"", f"{job['argv'][0]}: {error.strerror}".encode())
    stdout, stderr = bytearray(), bytearray()
    with process:
        try:
            started(process.pid)
            status = _follow(process, job, stdout, stderr, lost)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return _result(status, stdout, stderr)


def _follow(
    process: subprocess.Popen,
    job: dict,
    stdout: bytearray,
    stderr: bytearray,
    lost: tuple[int, int],
) -> int | None:
    deadline = time.monotonic() + job["timeout"]
    streams = {process.stdout.fileno(): stdout, process.stderr.fileno(): stderr}
    events = select.poll()
    events.register(*lost)
    for descriptor in streams:
        events.register(descriptor, select.POLLIN)
    while streams:
        left = deadline - time.monotonic()
        if left <= 0:
            return None
        ready = [descriptor for descriptor, _ in events.poll(min(left, _LONGEST_SLEEP) * 1000)]
        if lost[0] in ready:
            raise SystemExit("the controller has gone")
        for descriptor in ready:
            chunk = os.read(descriptor, 1 << 16)
            streams[descriptor] += chunk[: OUTPUT_LIMIT - len(streams[descriptor])]
            if not chunk:
                events.unregister(descriptor)
                del streams[descriptor]
        if job["stop_at"] is not None and _has_line(stderr, job["stop_at"].encode()):
            return 0
    try:
        return process.wait(max(deadline - time.monotonic(), 0.1))
    except subprocess.TimeoutExpired:
        return None


def _has_line(output: bytearray, start: bytes) -> bool:
    return any(line.startswith(start) for line in output.split(b"\n")[:-1])


def _result(status: int | None, stdout: bytes, stderr: bytes) -> dict:
    return {
        "exit_status": status,
        "stdout": base64.b64encode(stdout).decode(),
        "stderr": base64.b64encode(stderr).decode(),
    }
