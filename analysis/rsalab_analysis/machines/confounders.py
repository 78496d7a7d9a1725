"""What differs between two targets besides the OS, and could explain a difference in speed."""

from typing import Literal, NamedTuple

from rsalab_analysis.runs.manifest import Fact, TargetRecord

# The same VM size reads a little differently on each OS.
_MEMORY_TOLERANCE = 1.25
_HARDWARE_FACTS = {"cpu_model": "CPU", "cores": "cores"}
_SETTINGS = {"governor": "CPU governor", "turbo": "turbo", "pinned": "pinning to a core"}
_TIMED_TOOLS = {"compiler": "compiler", "openssl": "OpenSSL", "hyperfine": "hyperfine"}


class Difference(NamedTuple):
    kind: Literal["hardware", "path", "setting"]
    name: str
    first: str
    second: str


def fact_text(value: Fact) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "; ".join(value) or "none"
    if isinstance(value, float):
        return f"{value:g}"
    return "unknown" if value is None else " ".join(str(value).split()) or "none"


def differences(first: TargetRecord, second: TargetRecord) -> list[Difference]:
    """A fact that either target could not tell is not a difference."""
    paths = {
        name: f"code path of {name.removeprefix('path_')}"
        for name in first.facts
        if name.startswith("path_")
    }
    found: list[Difference] = []

    def compare(kind: Literal["hardware", "path", "setting"], name: str, a: Fact, b: Fact) -> None:
        if a is not None and b is not None and fact_text(a).lower() != fact_text(b).lower():
            found.append(Difference(kind, name, fact_text(a), fact_text(b)))

    if "unknown" not in (first.arch, second.arch):
        compare("hardware", "architecture", first.arch, second.arch)
    compare("hardware", "emulated CPU", first.emulated, second.emulated)
    for fact, name in _HARDWARE_FACTS.items():
        compare("hardware", name, first.facts.get(fact), second.facts.get(fact))
    if first.kind == second.kind == "vagrant":
        # One VirtualBox poses as KVM to Linux and as Hyper-V to Windows, so ask who booted them.
        compare("hardware", "provider", first.facts.get("provider"), second.facts.get("provider"))
    else:
        compare("hardware", "hypervisor", *(it.facts.get("hypervisor") for it in (first, second)))
        if first.host == second.host and "imported" not in (first.kind, second.kind):
            compare("hardware", "guest VM", first.kind == "vagrant", second.kind == "vagrant")
    for fact, name in paths.items():
        compare("path", name, first.facts.get(fact), second.facts.get(fact))
    for fact, name in _SETTINGS.items():
        compare("setting", name, first.facts.get(fact), second.facts.get(fact))
    for tool, name in _TIMED_TOOLS.items():
        compare("setting", name, first.tools.get(tool), second.tools.get(tool))
    a, b = first.facts.get("memory_mb"), second.facts.get("memory_mb")
    if isinstance(a, int) and isinstance(b, int) and max(a, b) > _MEMORY_TOLERANCE * min(a, b):
        compare("setting", "memory in MB", a, b)
    return found


def hardware_differs(first: TargetRecord, second: TargetRecord) -> bool | None:
    """None where a target's CPU is not known, as with most imported results."""
    if any(difference.kind == "hardware" for difference in differences(first, second)):
        return True
    return False if first.facts.get("cpu_model") and second.facts.get("cpu_model") else None
