"""Ends a job that a killed rsalab would leave running, pinned to the core that `resume` needs.

Started as a script. Each line of its input is the process id of the job under way, or empty.
The system closes that input however rsalab ends.
"""

import contextlib
import os
import signal
import subprocess
import sys


def end_tree(process_id: int) -> None:
    """Ends a process that leads its own session, and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process_id)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process_id, signal.SIGKILL)


def main() -> None:
    running = ""
    for line in sys.stdin:
        running = line.strip()
    if running:
        end_tree(int(running))


if __name__ == "__main__":
    main()
