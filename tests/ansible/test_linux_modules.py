"""The Linux role's own code, without Ansible. Quieting runs only against a made-up system."""

import ast
import runpy
import signal
import subprocess
import sys

import psutil
import pytest

from rsalab.locations import shipped

ROLE = shipped("playbooks") / "roles" / "linux"
noise = runpy.run_path(str(ROLE / "files" / "rsalab_noise.py"))
folder = runpy.run_path(str(ROLE / "files" / "rsalab_folder.py"))


@pytest.mark.parametrize("path", sorted(ROLE.rglob("*.py")), ids=lambda path: path.name)
def test_keeps_to_the_syntax_of_python_3_8(path):
    assert ast.parse(path.read_text(), feature_version=(3, 8)).body


def test_quieting_records_what_it_found_changed_and_could_not_change(tmp_path):
    (tmp_path / "run/systemd/system").mkdir(parents=True)
    governor = tmp_path / noise["GOVERNORS"].replace("*", "0")
    governor.parent.mkdir(parents=True)
    governor.write_text("powersave\n")
    active = {"apt-daily.timer", "cron.service", "stubborn.timer"}

    def systemctl(verb, *arguments):
        if verb == "stop":
            active.difference_update(set(arguments) - {"stubborn.timer"})
        return True, "".join(f"{unit} loaded active running Étiquette\n" for unit in active)

    system = noise["System"](tmp_path, systemctl)
    found = ["apt-daily.timer", "cron.service", "governor powersave", "stubborn.timer"]
    assert system.facts() == {"quiet_found": found, "quiet_changed": [], "quiet_left": found}
    assert (system.quiet(), system.quiet()) == (True, False)
    assert governor.read_text() == "performance"
    assert system.facts() == {
        "quiet_found": found,
        "quiet_changed": found[:3],
        "quiet_left": ["stubborn.timer"],
    }


class Load:
    """A clock, and a machine that is busy for the given share of each second."""

    def __init__(self, shares):
        self.shares, self.now = shares, 0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def busy_seconds(self):
        return sum(self.shares[: self.now])


@pytest.mark.parametrize(
    ("shares", "limit", "idle", "waited"),
    [([1, 0, 0, 1, 0, 0, 0.05], 300, True, 7), ([0.5] * 99, 10, False, 10), ([1], 0, False, 1)],
)
def test_waits_for_three_calm_seconds(shares, limit, idle, waited):
    load = Load(shares)
    facts = noise["wait_until_idle"](limit, load.busy_seconds, load)
    assert (facts["quiet_idle"], facts["quiet_waited_seconds"]) == (idle, waited)


HOLDER = """
import runpy, subprocess, sys, pathlib
with runpy.run_path(sys.argv[1])["Turn"](pathlib.Path(sys.argv[2]), "run-a", 5) as turn:
    job = subprocess.Popen(["sleep", "600"], start_new_session=True, stdout=subprocess.DEVNULL)
    turn.note_job(job.pid)
    print(job.pid, flush=True)
    job.wait()
"""


def test_a_run_ends_its_own_stranded_attempt_and_no_other(tmp_path):
    command = [sys.executable, "-c", HOLDER, folder["__file__"], tmp_path]
    handler = signal.getsignal(signal.SIGALRM)
    with subprocess.Popen(command, stdout=subprocess.PIPE) as holder:
        job = psutil.Process(int(holder.stdout.readline()))
        try:
            with pytest.raises(TimeoutError), folder["Turn"](tmp_path, "run-b", 1):
                pass
            assert holder.poll() is None
            with folder["Turn"](tmp_path, "run-a", 30):
                assert holder.wait(30) == -signal.SIGKILL
                _, alive = psutil.wait_procs([job], timeout=3)
                assert not alive or job.status() == psutil.STATUS_ZOMBIE
        finally:
            signal.signal(signal.SIGALRM, handler)
            if job.is_running():
                job.kill()
