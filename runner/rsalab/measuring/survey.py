"""Asking a prepared target what it is, and telling whether it has changed since."""

import hashlib
import json
import re

from rsalab.errors import RsalabError
from rsalab.programs.hyperfine import OLDEST_VERSION
from rsalab.programs.rsabench import program
from rsalab.targets.base import Job, JobResult, Target
from rsalab.tools.build import compiler_version
from rsalab.tools.stage import Stages
from rsalab_analysis.importing import openssl_speed
from rsalab_analysis.runs.manifest import TargetRecord

_SURVEY_SECONDS = 120
# Facts that make it another machine. Load, and memory as one boot happens to count it, do not.
_IDENTITY = (
    "cpu_model", "cpu_flags", "cores", "os_name", "os_version", "hypervisor", "wine_version",
    "box", "box_version", "provider",
)  # fmt: skip


def failure_text(result: JobResult, timeout: float) -> str:
    if result.exit_status is None:
        return f"no answer within {timeout:g} s; raise `timeout` if it is only slow"
    lines = [line.strip() for line in result.stderr.splitlines() if line.strip()]
    return f"exit status {result.exit_status}: {' '.join(lines[-3:])[:400] or 'no message'}"


def _check_hyperfine_version(version: str) -> None:
    numbers = tuple(int(number) for number in re.findall(r"\d+", version)[:2])
    if numbers < OLDEST_VERSION:
        raise RsalabError(
            f"hyperfine {version} is too old. Name version "
            f"{'.'.join(map(str, OLDEST_VERSION))} or later under `tools`, or remove that key."
        )


def survey(target: Target, stages: Stages, run_id: str) -> TargetRecord:
    description = target.describe()
    platform = description.platform
    hashes = stages.hashes(platform, description.wine)
    commands: list[tuple[str, ...]] = [
        (program(platform), "facts"),
        (program(platform), "list"),
        (f"./{platform.executable('hyperfine')}", "--version"),
    ]
    if "openssl" in hashes:
        commands.append((f"./openssl/bin/{platform.executable('openssl')}", "version", "-a"))
    results = list(target.measure([Job(argv, _SURVEY_SECONDS) for argv in commands]))
    for argv, result in zip(commands, results, strict=True):
        if result.exit_status != 0:
            raise RsalabError(f"`{' '.join(argv)}` failed: {failure_text(result, _SURVEY_SECONDS)}")
    try:
        facts = json.loads(results[0].stdout)
        engines = json.loads(results[1].stdout)["engines"]
        tools = {"hyperfine": results[2].stdout.split()[-1], "compiler": compiler_version()}
        if "openssl" in hashes:
            tools["openssl"] = results[3].stdout.split()[1]
            facts |= openssl_speed.openssl_facts(results[3].stdout)
    except (ValueError, LookupError) as error:
        raise RsalabError(f"its programs gave an unreadable answer ({error}).") from error
    _check_hyperfine_version(tools["hyperfine"])
    if "wine_version" in facts:
        tools["wine"] = facts["wine_version"]
    machine = description.machine and hashlib.sha256(f"{run_id}{description.machine}".encode())
    return TargetRecord(
        kind=target.kind,
        os=platform.os,
        arch=platform.arch,
        # The binary's own word counts too: a host of an inventory may be either.
        wine=description.wine or "wine_version" in facts,
        emulated=description.emulated or bool(facts.get("emulated")),
        host=target.host,
        facts=facts | {f"path_{e['name']}": e["path"] for e in engines} | description.facts,
        tools=tools | description.tools,
        hashes=hashes,
        machine=machine.hexdigest()[:16] if machine else None,
    )


def changes(before: TargetRecord, now: TargetRecord) -> list[str]:
    """What forbids mixing new samples with the old."""
    found = [
        f"the {name} program"
        for name in before.hashes | now.hashes
        if before.hashes.get(name) != now.hashes.get(name)
    ]
    found += [
        f"{name} ({getattr(before, name)}, now {getattr(now, name)})"
        for name in ("os", "arch", "wine", "emulated")
        if getattr(before, name) != getattr(now, name)
    ]
    found += [
        f"{name} ({before.facts.get(name)}, now {now.facts.get(name)})"
        for name in _IDENTITY
        if before.facts.get(name) != now.facts.get(name)
    ]
    if before.machine != now.machine:
        found.append("the machine itself (it has another name)")
    return found
