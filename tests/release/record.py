"""Records what a release offers and stores, for the tests beside this file.

    RELEASE/.venv/bin/python tests/release/record.py RELEASE tests/samples/release-VERSION

RELEASE is its checkout. The second folder must hold `inputs/`, and nothing else yet.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from surface import commands, header, make_dry_run, output, rsabench_answer

import rsalab
from rsalab.config.load import load_config, presets

TABLES = ("throughput", "comparisons", "cells", "samples", "claims")
MAKE_VARIABLES = [
    *("ARGS", "CONFIG", "TESTS", "STUDIES", "HOSTS", "LIMIT", "QUIET"),
    *("HISTORY", "SITE", "HISTORY_REMOTE", "HISTORY_BRANCH"),
]
# The fields of rsabench's answers that depend on neither the machine nor the clock.
FIXED_FIELDS = {"variant", "bits", "operation", "engine", "threads", "count", "checksum"}
KEYS = Path(__file__).parents[1] / "samples" / "keys-format-1"


def store_runs(folder):
    inputs = folder / "inputs"
    output("run", inputs / "engines.yaml", "--out", folder / "engines")
    output("bundle", folder / "engines", "--out", folder / "engines.zip")
    for night in ("first", "second", "third"):
        output("run", inputs / "night.yaml", "--out", folder / "history" / night)
        shutil.rmtree(folder / "history" / night / "keys")  # as on the history's branch
    store_killed_run(inputs / "unfinished.yaml", folder / "unfinished")
    speed = inputs / "openssl-1.1.txt"
    files = [f"one={speed}", f"four={speed}", f"genrsa={inputs / 'hyperfine.json'}"]
    meaning = "engine=genrsa variant=crt bits={size} operation=keygen count=1"
    options = ["--processes", "four=4", "--os", "linux", "--command", "openssl genrsa *", meaning]
    output("import", *files, *options, "--out", folder / "imported")
    for logs in list(folder.rglob("logs")):
        shutil.rmtree(logs)  # they name this machine's paths
    for file in [*folder.rglob("report.html"), *folder.rglob(".lock")]:
        file.unlink()


def store_killed_run(config, run):
    samples = run / "samples.jsonl"
    with subprocess.Popen([sys.executable, "-m", "rsalab", "run", config, "--out", run]) as process:
        while not samples.exists() or samples.read_bytes().count(b"\n") < 5:
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()


def make_targets(checkout):
    """By target, the variables that change what it runs."""
    text = "".join(path.read_text() for path in [checkout / "Makefile", *checkout.glob("*.mk")])
    targets = sorted(" ".join(re.findall(r"^\.PHONY:(.*)", text, re.MULTILINE)).split())
    shown = {target: make_dry_run(checkout, target, MAKE_VARIABLES) for target in targets}
    return {t: [name for name in MAKE_VARIABLES if f"<{name}>" in shown[t]] for t in targets}


def configs(inputs):
    """Each config of `inputs` as it was understood, with the keys that it sets."""
    understood = {}
    for path in sorted(inputs.glob("*.yaml")):
        text = load_config(path).model_dump_json(exclude_unset=True)
        understood[path.name] = json.loads(text.replace(f"{inputs}/", ""))
    schema = json.loads(output("schema"))
    for section in (schema, *schema["$defs"].values()):
        for key in section.get("properties", {}):
            assert f'"{key}"' in json.dumps(understood), f"no config in {inputs} sets {key}"
    return understood


def rsabench_calls():
    """Arguments and input. They run in the folder of the stored keys."""
    for command in ("list", "list --portable", "facts", "describe --variant crt --bits 256"):
        yield command, ""
    yield "describe --variant crt --bits 1024 --engine division --threads 2 --portable", ""
    yield "keygen --variant multiprime --bits 512 --seed 9 --engine division --portable", ""
    for key in sorted(KEYS.glob("*.key")):
        cell = f"run --variant {key.stem} --bits 512"
        yield f"{cell} --op keygen --count 2 --seed 3", ""
        for operation in ("encrypt", "decrypt", "sign", "verify"):
            yield f"{cell} --op {operation} --count 9 --key {key.name}", ""
        yield f"apply --key {key.name} --op encrypt", "c0ffee\n02\n"
    for options in ("--engine lanes", "--engine division", "--threads 2 --pin", "--portable"):
        yield f"run --variant crt --bits 1024 --op sign --count 35 --seed 2 {options}", ""
    yield "apply --key crt.key --op decrypt --engine division --threads 2 --portable", "c0ffee\n"
    yield "apply --key crt.key --op sign", "c0ffee\n-\n"
    yield "apply --key crt.key --op verify", "c0ffee 00\n"


def rsabench_answers(program):
    for arguments, given in rsabench_calls():
        status, answer = rsabench_answer(program, arguments, given, KEYS)
        if status:
            continue  # the variant has no such operation, and a later release may add it
        entry = {"arguments": arguments, "input": given}
        if isinstance(answer, dict):
            fixed = {name: value for name, value in answer.items() if name in FIXED_FIELDS}
            yield entry | {"fields": " ".join(answer), "values": fixed}
        else:
            yield entry | {"text": answer}


def site_files(folder):
    with tempfile.TemporaryDirectory() as name:
        site = Path(name)
        output("history", folder / "history", "--out", site)
        files = [path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()]
        return {
            "files": sorted(files),
            "trends.csv": header((site / "trends.csv").read_text(encoding="utf-8-sig")),
            "start of index.html": (site / "index.html").read_text(encoding="utf-8")[:512],
        }


def record(checkout, folder):
    store_runs(folder)
    nights = [folder / "history" / "first", folder / "history" / "second"]
    program = output("build").strip()
    surface = {
        "commands": commands(),
        "make": make_targets(checkout),
        "presets": list(presets()),
        "configs": configs(folder / "inputs"),
        "tables": {t: header(output("export", folder / "engines", "--table", t)) for t in TABLES},
        "compare": header(output("compare", *nights, "--format", "csv")),
        "site": site_files(folder),
        "results": [name for name in dir(rsalab.load_run(nights[0])) if name[0] != "_"],
        "rsabench list": rsabench_answer(program, "list --portable", "", KEYS)[1],
    }
    (folder / "surface.json").write_text(json.dumps(surface, indent=1) + "\n")
    lines = [json.dumps(each) + "\n" for each in rsabench_answers(program)]
    (folder / "rsabench.jsonl").write_text("".join(lines))
    output("export", folder / "engines", "--table", "samples", "--out", folder / "samples.csv")


if __name__ == "__main__":
    record(*(Path(each).resolve() for each in sys.argv[1:]))
