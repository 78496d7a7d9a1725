"""The whole path: the offline box, Vagrant, Ansible and Wine, to a report."""

import json
import subprocess
import sys
import time

import psutil
import pytest

import support
from rsalab.config.load import load_config
from rsalab.errors import RsalabError, TargetError
from rsalab.locations import cache_dir
from rsalab.targets.vagrant import vagrant_target
from rsalab.targets.vagrant.box import build_offline_box
from rsalab_analysis.runs.loading import load_run
from rsalab_analysis.statistics import throughput_table

pytestmark = pytest.mark.vm

NAME = "guest é & co"
CONFIG = {
    "targets": {
        NAME: {
            "kind": "vagrant",
            "box": "rsalab-debian",
            "memory_mb": 512,
            "allow_emulation": True,
        },
        "wine": {"kind": "wine"},
    },
    "matrix": {"variants": ["crt"], "bits": [512], "operations": ["sign"]},
    "rounds": 2,
    "seconds_per_sample": 0.05,
}
PATIENCE = 1500  # seconds, for an emulated CPU on a busy machine


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With a cache for the VM alone: programs and the Wine prefix take minutes to make again."""
    for tool in ("vagrant", "libvirtd", "qemu-system-x86_64", "mmdebstrap", "wine"):
        support.require_tool(tool)
    folder = tmp_path / "mes expériences"
    (folder / "cache").mkdir(parents=True)
    for kept in ("conda-index", "hyperfine", "keys", "rsabench", "wine", "zig"):
        (folder / "cache" / kept).symlink_to(cache_dir(kept))
    build_offline_box()
    monkeypatch.setenv("RSALAB_CACHE", str(folder / "cache"))
    (folder / "lab.yaml").write_text(json.dumps(CONFIG), encoding="utf-8")
    yield folder
    support.rsalab("vm", "destroy")


def qemu_of(vm):
    processes = psutil.process_iter(["name", "cmdline"])
    return [
        process
        for process in processes
        if process.info["name"].startswith("qemu") and vm.id in str(process.info["cmdline"])
    ]


def processes_of(vm):
    """With a private libvirtd, all that is in its namespace."""
    (qemu,) = qemu_of(vm)
    if not vm.settings.private:
        return [qemu]
    return [qemu.parent(), *qemu.parent().children(recursive=True)]


def living(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def wait_until(condition, run):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert run.poll() is None, run.communicate()[1]
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_a_run_survives_a_restart_and_leaves_nothing_behind(folder):
    spec = load_config(folder / "lab.yaml").targets[NAME]
    target, out = vagrant_target(NAME, spec), folder / "résultat 1"
    vm = target.vm
    try:
        target.check()
    except RsalabError as error:
        support.missing(str(error))

    command = [sys.executable, "-m", "rsalab", "run", folder / "lab.yaml", "--out", out]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            log = out / "logs" / "run.log"
            wait_until(lambda: log.exists() and "calibrating" in log.read_text("utf-8"), run)
            with pytest.raises(RsalabError, match="in use by another rsalab"):
                target.check()
            started = processes_of(vm)
            ssh = ["ssh", "-F", vm.folder / "ssh_config", vm.id]
            subprocess.run([*ssh, "sudo systemctl reboot"], stdin=subprocess.DEVNULL)
            printed, progress = run.communicate(timeout=PATIENCE)
        finally:
            run.kill()

    assert run.returncode == 0, progress
    assert "Trying again" in progress
    assert living(started) == qemu_of(vm) == []
    assert support.rsalab("vm", "status").stdout.startswith(f"{NAME}: halted")

    measured = load_run(out)
    assert throughput_table(measured)[["target", "samples"]].values.tolist() == [
        [NAME, 2],
        ["wine", 2],
    ]
    guest = measured.manifest.targets[NAME]
    assert guest.emulated == vm.settings.emulated
    assert guest.facts["box_version"] == vm.settings.box_version
    assert {"vagrant", "vagrant-libvirt", "libvirt", "ansible"} <= set(guest.tools)
    report = (out / "report.html").read_text("utf-8")
    assert printed.splitlines()[-1].endswith("report.html")
    if guest.emulated:
        assert "&amp; co (emulated CPU)" in report
    assert not [path for path in out.rglob("*") if path.name in ("inventory.yml", "ssh_config")]

    provision_twice_and_reboot(target, folder)


def provision_twice_and_reboot(target, folder):
    stage = folder / "stage"
    stage.mkdir()
    (stage / "file").write_text("contents")
    target.log_dir = folder / "logs"
    try:
        target.prepare(lambda platform: stage)
        assert target.changed > 0
        first = qemu_of(target.vm)

        target.prepare(lambda platform: stage)
        assert target.changed == 0
        assert qemu_of(target.vm) == first

        target.reboot()
        started = processes_of(target.vm)
        assert living(first) == []
    finally:
        target.release()
    assert living(started) == []
    with pytest.raises(TargetError):
        target.describe()
