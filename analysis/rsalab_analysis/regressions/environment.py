"""Where and with what a target measured: what keeps series apart, and what explains a change."""

from typing import NamedTuple

from rsalab_analysis.runs.manifest import Fact, Manifest
from rsalab_analysis.statistics import machine_of
from rsalab_analysis.statistics.pooling import Machine

BINARY = "rsabench binary"
OPENSSL = "openssl"

_HASH_DIGITS = 12
# These differ between any two runs, so they would be blamed for every change.
_RESTLESS_FACTS = ("load_percent", "idle_", "quiet_")


class Setting(NamedTuple):
    """Figures can be compared over time only where all of this is equal."""

    os: str
    wine: bool
    emulated: bool
    machine: Machine

    def __str__(self) -> str:
        arch, cpu_model, cores, hypervisor = self.machine
        system = "Wine" if self.wine else {"macos": "macOS"}.get(self.os, self.os.capitalize())
        parts = [
            f"{system} on {cpu_model or f'an unknown {arch} CPU'}",
            cores and f"{cores} core{'' if cores == '1' else 's'}",
            hypervisor and f"hypervisor {hypervisor}",
            "emulated" if self.emulated else "",
        ]
        return ", ".join(filter(None, parts))


class Difference(NamedTuple):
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
    target = manifest.targets[name]
    return Setting(target.os, target.wine, target.emulated, machine_of(target))


def circumstances(manifest: Manifest, name: str) -> dict[str, str]:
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


def differences(old: dict[str, str], new: dict[str, str]) -> list[Difference]:
    return [
        Difference(name, old.get(name, "unknown"), new.get(name, "unknown"))
        for name in old | new
        if old.get(name) != new.get(name)
    ]
