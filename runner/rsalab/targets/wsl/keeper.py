"""An idle shell in WSL, which owns a folder there and ends the jobs that ran in it.

WSL stops a distribution 15 s after its last client leaves, and ending wsl.exe does not end the
Linux processes that it started.
"""

import contextlib
import subprocess
import sys
import threading
from collections.abc import Sequence

from rsalab.errors import TargetError
from rsalab.targets.wsl.crossing import ANSWER_SECONDS, cause_text

_EXIT_SECONDS = 10
# A job and all its children inherit RSALAB_JOB, so nothing else is ever ended.
_JOB = 'cd "$0" && export RSALAB_JOB="$0" && exec "$@"'
_KEEPER = """
end_jobs() {
    while found=$(grep -lsF "RSALAB_JOB=$folder" /proc/[0-9]*/environ); [ "$found" ]; do
        kill -KILL $(echo "$found" | cut -d / -f 3) 2> /dev/null
    done
}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rsalab/wsl
folder=$(mkdir -p "$cache" 2>&1 && mktemp -d "$cache/XXXXXXXX" 2>&1) || { echo "$folder"; exit 1; }
trap 'end_jobs; rm -rf "$folder"' EXIT
trap exit HUP INT PIPE TERM
echo "$folder"
while read -r _; do end_jobs; echo ended; done
"""


class WslKeeper:
    """The shell tidies up when its input closes, so even a killed rsalab leaves nothing behind."""

    def __init__(self, wsl: Sequence[str]) -> None:
        own_group = 0
        if sys.platform == "win32":
            own_group = subprocess.CREATE_NEW_PROCESS_GROUP  # Ctrl-C is for rsalab to handle
        self._shell = subprocess.Popen(
            [*wsl, "/bin/sh", "-c", _KEEPER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=own_group,
        )
        folder = self._answer()
        if not folder.startswith(b"/"):
            self.close()
            raise TargetError(f"WSL gave no folder to work in ({cause_text(folder)}).")
        self.launcher = (*wsl, "/bin/sh", "-c", _JOB, folder.decode().rstrip("\n"))

    @property
    def is_up(self) -> bool:
        return self._shell.poll() is None

    def end_jobs(self) -> None:
        """Returns once no process of any job is left."""
        assert self._shell.stdin
        with contextlib.suppress(OSError, ValueError):  # it has gone, or was closed meanwhile
            self._shell.stdin.write(b"\n")
            self._shell.stdin.flush()
            if self._answer() == b"ended\n":
                return
        raise TargetError("WSL has stopped.")

    def close(self) -> None:
        assert self._shell.stdin
        with contextlib.suppress(OSError):
            self._shell.stdin.close()
        try:
            self._shell.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._shell.kill()

    def _answer(self) -> bytes:
        assert self._shell.stdout
        alarm = threading.Timer(ANSWER_SECONDS, self._shell.kill)
        alarm.daemon = True
        alarm.start()
        try:
            return self._shell.stdout.readline()
        finally:
            alarm.cancel()
