"""Runs `ansible-playbook` in this process, with the few changes that no setting offers.

Started as a script: `python launcher.py SCRATCH_FOLDER ARGUMENT...`. It imports almost nothing
of rsalab, because it starts once per host and round.
"""

import configparser
import contextlib
import os
import shutil
import signal
import sys
from pathlib import Path
from types import FrameType
from typing import Any

import psutil

from rsalab_analysis.files import encoding_of

PID_FILE = "pid"
UNSET = "unset"
# Ansible looks for results every millisecond, which takes CPU from a guest on this machine.
_POLL_SECONDS = 0.05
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
    """Workers have sessions of their own, so a signal to our group would miss them."""
    children = psutil.Process().children(recursive=True)
    for child in children:
        with contextlib.suppress(psutil.Error, OSError):
            # Ansible hands ssh its password in shared memory, which a killed worker would leave.
            if password := child.environ().get("_ANSIBLE_SSH_ASKPASS_SHM"):
                Path("/dev/shm", password).unlink()
        with contextlib.suppress(psutil.Error):
            child.terminate()  # over a local connection, this lets our module end its job
    for child in psutil.wait_procs(children, timeout=0.5)[1]:
        with contextlib.suppress(psutil.Error):
            child.kill()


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


def read_files_as_saved() -> None:
    """Lets Ansible read a BOM, UTF-16 or Windows-1252, with no copy of a secret on disk."""
    from ansible.parsing.dataloader import DataLoader

    decrypt = DataLoader._decrypt_if_vault_data

    def decode_and_decrypt(loader: Any, data: bytes) -> tuple[bytes, bool]:
        plain, was_plain = decrypt(loader, _as_utf8(data))
        return _as_utf8(plain), was_plain

    DataLoader._decrypt_if_vault_data = decode_and_decrypt


def _as_utf8(data: bytes) -> bytes:
    encoding = encoding_of(data)
    if encoding != "utf-8":
        return data.decode(encoding, errors="ignore").encode()
    try:
        data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace").encode()
    return data


def main() -> None:
    scratch = Path(sys.argv[1])
    end_on_hangup(scratch)
    undo_runner_defaults(scratch)

    from ansible import constants
    from ansible.cli.playbook import PlaybookCLI

    constants.DEFAULT_INTERNAL_POLL_INTERVAL = _POLL_SECONDS
    notice_lost_hosts(constants.CONFIG_FILE)
    read_files_as_saved()
    PlaybookCLI.cli_executor(["ansible-playbook", *sys.argv[2:]])


if __name__ == "__main__":
    main()
