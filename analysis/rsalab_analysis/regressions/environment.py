"""Where and with what a target measured: what keeps series apart, and what explains a change."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rsalab_analysis.machines.likeness import OVER_TIME, fingerprint
from rsalab_analysis.runs.manifest import Fact, Manifest
from rsalab_analysis.statistics.warning import counted

BINARY = "rsabench binary"

_HASH_DIGITS = 12
# These differ between any two runs, so they would be blamed for every change.
_RESTLESS_FACTS = ("load_percent", "idle_", "quiet_")


@dataclass(frozen=True)
class Setting:
    """A system on a kind of machine. Figures are compared over time only within one."""

    fingerprint: tuple[str, ...]
    description: str = field(compare=False)

    def __str__(self) -> str:
        return self.description


class Cause(NamedTuple):
    """Something in the environment that changed between two runs."""

    name: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.name}: {self.old} → {self.new}"


def short_hash(text: str) -> str:
    """Keeps a mark such as `-dirty`."""
    digits, dash, mark = text.partition("-")
    return digits[:_HASH_DIGITS] + dash + mark


def setting_of(manifest: Manifest, name: str) -> Setting:
    machine = manifest.targets[name].as_machine()
    system = "Wine" if machine.wine else {"macos": "macOS"}.get(machine.os, machine.os.capitalize())
    cpu = machine.cpu_model or f"an unknown {machine.arch or 'kind of'} CPU"
    parts = [
        f"{system} on {cpu}",
        counted(machine.cores, "core") if machine.cores else "",
        machine.hypervisor and f"hypervisor {machine.hypervisor}",
        "emulated" if machine.emulated else "",
    ]
    return Setting(fingerprint(machine, OVER_TIME), ", ".join(filter(None, parts)))


def environment_of(manifest: Manifest, name: str) -> dict[str, str]:
    """Everything recorded that could move a figure, the likeliest first."""
    target = manifest.targets[name]
    hashes = {
        "commit": manifest.commit,
        "rsabench source": manifest.source_sha256,
        BINARY: target.hashes.get("rsabench"),
    }
    facts = {k: v for k, v in target.facts.items() if not k.startswith(_RESTLESS_FACTS)}
    if isinstance(memory := facts.pop("memory_mb", None), int | float):
        facts["memory_gb"] = round(memory / 1024)  # the kernel keeps a varying part for itself
    found: dict[str, Fact] = {
        **{key: short_hash(value) for key, value in hashes.items() if value},
        "rsalab": manifest.rsalab_version,
        **target.tools,
        **facts,
        "seed": manifest.config.seed,
        "seconds_per_sample": manifest.config.seconds_per_sample,
        "pin": manifest.config.pin,
    }
    return {
        key: " ".join(value) if isinstance(value, list) else str(value)
        for key, value in found.items()
        if value not in (None, "")
    }


def possible_causes(old: dict[str, str], new: dict[str, str]) -> list[Cause]:
    return [
        Cause(name, old.get(name, "unknown"), new.get(name, "unknown"))
        for name in old | new
        if old.get(name) != new.get(name)
    ]
