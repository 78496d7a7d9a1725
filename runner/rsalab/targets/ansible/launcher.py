"""Runs `ansible-playbook` in this process, and ends all that it started on a hang-up.

Started as a script: `python launcher.py SCRATCH_FOLDER PLAYBOOK ARGUMENT...`. It imports almost
nothing of rsalab, because it starts once per host and round.
"""

import configparser
import contextlib
import os
import shutil
import signal
import sys
import time
from pathlib import Path
from types import FrameType

import psutil

from rsalab.targets.ansible_plugins.enabling import enable_plugins

PID_FILE = "pid"
UNSET = "unset"
_TIDY_SECONDS = 2
# Without these, ssh waits for ever on a host that has lost power.
_KEEP_ALIVE = "-o ServerAliveInterval=30 -o ServerAliveCountMax=4"


def end_on_hangup(scratch: Path) -> None:
    """SIGHUP comes from a cancellation, or from the terminal when the controller is killed."""
    main, controller = os.getpid(), os.getppid()

    def end(signal_number: int, frame: FrameType | None) -> None:
        if os.getpid() != main:
            return  # a worker must stay, for its children to be found
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        _end_children()
        if os.getppid() != controller:
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    signal.signal(signal.SIGHUP, end)
    (scratch / PID_FILE).write_text(str(main))


def _end_children() -> None:
    """Workers have sessions of their own, so a signal to our group would miss them.

    What they started ends first. A worker then removes the shared memory in which it handed ssh
    its password, and over a local connection our module ends its job.
    """
    found = set(psutil.Process().children(recursive=True))
    deadline = time.monotonic() + _TIDY_SECONDS
    while time.monotonic() < deadline and (started := _started_by_workers()):
        found.update(started)
        for process in started:
            with contextlib.suppress(psutil.Error):
                process.terminate()
        time.sleep(0.1)
    psutil.wait_procs(found, timeout=0.5)
    for process in found:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _started_by_workers() -> set[psutil.Process]:
    main = psutil.Process()
    return set(main.children(recursive=True)) - set(main.children())


def undo_runner_defaults(scratch: Path) -> None:
    # ansible-runner turns host key checking off; the user's own setting must decide.
    if os.environ.get("ANSIBLE_HOST_KEY_CHECKING") == UNSET:
        del os.environ["ANSIBLE_HOST_KEY_CHECKING"]
    # It also saves the whole environment, which may hold a password.
    for saved in scratch.glob("artifacts/*/command"):
        saved.unlink()


def notice_lost_hosts(config_file: str | None) -> None:
    config = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";",))
    config.read(config_file or (), encoding="utf-8")
    theirs = config.get("ssh_connection", "ssh_extra_args", fallback="")
    theirs = os.environ.get("ANSIBLE_SSH_EXTRA_ARGS", theirs)
    os.environ["ANSIBLE_SSH_EXTRA_ARGS"] = f"{theirs} {_KEEP_ALIVE}"  # ssh obeys the first


def main() -> None:
    scratch = Path(sys.argv[1])
    end_on_hangup(scratch)
    undo_runner_defaults(scratch)

    from ansible.config.manager import find_ini_config_file

    config_file = find_ini_config_file()
    if config_file is None:
        os.environ["ANSIBLE_CONFIG"] = str(Path(sys.argv[2]).with_name("ansible.cfg"))
    notice_lost_hosts(config_file)
    enable_plugins()

    from ansible.cli.playbook import PlaybookCLI

    PlaybookCLI.cli_executor(["ansible-playbook", *sys.argv[2:]])


if __name__ == "__main__":
    main()
