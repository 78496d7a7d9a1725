"""A reader's name for the system that a target runs."""

from rsalab_analysis.machines.facts import Machine

SYSTEMS = {"linux": "Linux", "windows": "Windows", "macos": "macOS"}
UNDER_WINE = "Windows program under Wine"
_WSL = {1: "WSL 1", 2: "Linux in WSL 2"}


def system_title(machine: Machine, name: str | None = None) -> str:
    """It never hides Wine, WSL, emulation or an import. Give `name` to tell two of a kind apart."""
    system = _WSL.get(machine.wsl or 0) or SYSTEMS.get(machine.os, "")
    system = UNDER_WINE if machine.wine else system
    kinds = {"emulated CPU": machine.emulated, "imported": machine.kind == "imported"}
    marks = [mark for mark, applies in kinds.items() if applies]
    if name is not None:
        is_said = system in SYSTEMS.values() and system.lower() in name.lower()
        system, marks = f"“{name}”", [*([system] if system and not is_said else []), *marks]
    return (system or "Unknown system") + (f" ({', '.join(marks)})" if marks else "")
