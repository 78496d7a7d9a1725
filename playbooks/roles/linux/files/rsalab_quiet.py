"""Surveys background work, stops it if asked, and waits until the host is idle."""

import subprocess
from pathlib import Path

from rsalab_noise import System, wait_until_idle


def systemctl(*arguments):
    done = subprocess.run(
        ["systemctl", *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    return done.returncode == 0, done.stdout.decode(errors="replace")


def main(quiet, settle_seconds):
    system = System(Path("/"), systemctl)
    changed = quiet and system.quiet()
    facts = {"quiet": quiet, **system.facts(), **wait_until_idle(settle_seconds)}
    return {"changed": changed, "rsalab": {"facts": facts}}
