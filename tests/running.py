"""Small real runs, for the tests of the runner."""

import json
import subprocess
import sys
import time

import psutil

from rsalab.config.load import load_config
from rsalab.measuring.experiment import start_run
from rsalab.planning.selection import select_targets

SMALL = {
    "targets": {"a": {"kind": "local"}, "b": {"kind": "local"}},
    "matrix": {"variants": ["crt"], "bits": [512], "operations": ["sign", "verify"]},
    "rounds": 3,
    "seconds_per_sample": 0.005,
}


def write_config(folder, **changes):
    path = folder / "lab.yaml"
    keys = {key: value for key, value in (SMALL | changes).items() if value is not None}
    path.write_text(json.dumps(keys, indent=1), encoding="utf-8")
    return path


def selection(folder, **changes):
    return select_targets(load_config(write_config(folder, **changes)))


def measure(folder, **changes):
    """In this process, and with no report, which is quicker than the command."""
    return start_run(selection(folder, **changes), folder / "run")


def launch(*arguments):
    command = [sys.executable, "-m", "rsalab", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def whole_lines(run):
    path = run / "samples.jsonl"
    return path.read_bytes().split(b"\n")[:-1] if path.exists() else []


def samples(run, method="process"):
    return [sample for sample in map(json.loads, whole_lines(run)) if sample["method"] == method]


def slots(run):
    names = ("target", "variant", "engine", "bits", "operation", "round")
    return [tuple(s[name] for name in names) for s in samples(run) if s["status"] == "ok"]


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def processes_naming(text):
    found = psutil.process_iter(["cmdline"])
    return [each for each in found if text in " ".join(each.info["cmdline"] or [])]
