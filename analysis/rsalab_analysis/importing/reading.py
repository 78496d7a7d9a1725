"""What a reader makes of a file, whatever its format."""

from dataclasses import dataclass, field

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import EngineRecord, Fact

MAX_BITS = 65_536
MAX_COUNT = 10**15
MAX_PROCESSES = 4096
MAX_RUNS = 10_000

# From what uname, Debian and Go call them.
SYSTEMS = {"linux": "linux", "windows": "windows", "macos": "macos", "darwin": "macos"}
ARCHITECTURES = {
    **dict.fromkeys(("x86_64", "amd64"), "x86_64"),
    **dict.fromkeys(("aarch64", "arm64"), "aarch64"),
    **dict.fromkeys(("x86", "i386", "i686", "386"), "x86"),
    **dict.fromkeys(("arm", "armv6l", "armv7l", "armv8l", "armv7", "armhf"), "arm"),
    **{name: name for name in ("ppc64le", "riscv64", "s390x")},
}


@dataclass(frozen=True)
class Timing:
    count: int
    seconds: float
    startup_seconds: float | None = None


@dataclass
class Reading:
    """One run of a benchmark. A cell has several timings only if they were taken back to back."""

    place: str  # such as "speed.txt, line 12"
    timings: dict[Cell, list[Timing]]
    engines: dict[str, EngineRecord] = field(default_factory=dict)  # of those cells
    system: dict[str, str] = field(default_factory=dict)  # os, arch, wine, emulated: if stated
    tools: dict[str, str] = field(default_factory=dict)
    facts: dict[str, Fact] = field(default_factory=dict)
    # How it was run, where the text shows it. This is not stored, but repeats must agree on it.
    setup: dict[str, str] = field(default_factory=dict)
    line: int = 0  # orders the runs of several benchmarks in one file
    notes: list[str] = field(default_factory=list)  # what was assumed or left out
