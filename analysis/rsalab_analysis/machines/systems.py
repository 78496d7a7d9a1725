"""A reader's name for the system that a target runs."""

from rsalab_analysis.machines.facts import Machine

SYSTEMS = {"linux": "Linux", "windows": "Windows", "macos": "macOS"}
_WSL = {1: "Linux program under WSL 1", 2: "Linux in WSL 2"}


def system_title(machine: Machine) -> str:
    """It never hides Wine, WSL, emulation or an import."""
    name = _WSL.get(machine.wsl or 0) or SYSTEMS.get(machine.os, "System")
    if machine.wine:
        name = "Windows program under Wine"
    marks = {"emulated CPU": machine.emulated, "imported": machine.kind == "imported"}
    shown = ", ".join(mark for mark, applies in marks.items() if applies)
    return f"{name} ({shown})" if shown else name
