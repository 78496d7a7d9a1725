"""The controller's own copy of `rsabench`."""

import json
import subprocess
from collections.abc import Sequence
from typing import Any

from rsalab.errors import EXIT_BAD_INPUT, InputError, RsalabError
from rsalab.platforms import this_platform
from rsalab.tools.build import build_rsabench


class LocalRsabench:
    """Answers what exists, and makes the keys."""

    def __init__(self) -> None:
        self.path = build_rsabench(this_platform())

    def call(self, arguments: Sequence[object], timeout: float = 60, given: str = "") -> str:
        words = [str(word) for word in arguments]
        try:
            done = subprocess.run(
                [self.path, *words],
                input=given,
                capture_output=True,
                encoding="utf-8",
                timeout=timeout,
            )
        except subprocess.TimeoutExpired as error:
            raise RsalabError(
                f"`rsabench {' '.join(words[:5])}` took over {timeout:g} s. "
                "Raise `timeout` in the config."
            ) from error
        if done.returncode != 0:
            cause = done.stderr.strip().removeprefix("rsabench: ") or f"status {done.returncode}"
            raise (InputError if done.returncode == EXIT_BAD_INPUT else RsalabError)(cause)
        return done.stdout

    def ask(self, *arguments: object) -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(self.call(arguments))
        return answer
