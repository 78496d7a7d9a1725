"""An idle shell, without which Wine would stop and start again between programs."""

import contextlib
import subprocess

from rsalab.errors import TargetError
from rsalab.targets.wine.prefix import wine_command, wineserver

_PATIENCE_SECONDS = 6


class WineKeeper:
    """The shell ends when its input closes, so even a killed rsalab leaves no Wine behind."""

    def __init__(self, environment: dict[str, str]) -> None:
        # The server then leaves a second after its last program, not four. It may be up already.
        quiet = subprocess.DEVNULL
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run(
                [wineserver(), "--persistent=0"],
                env=environment,
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
                timeout=_PATIENCE_SECONDS,
            )
        self._shell = subprocess.Popen(
            [*wine_command(), "cmd"],
            env=environment,
            cwd=environment["WINEPREFIX"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        if not (self._shell.stdout and self._shell.stdout.read(1)):
            self._shell.communicate()
            raise TargetError("Wine does not start. Check that `wine cmd` works.")

    @property
    def is_up(self) -> bool:
        return self._shell.poll() is None

    def close(self) -> None:
        try:
            self._shell.communicate(timeout=_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self._shell.kill()
