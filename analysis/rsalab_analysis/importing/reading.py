"""What a reader makes of a file, whatever its format."""

from dataclasses import dataclass, field

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import EngineRecord, Fact

MAX_BITS = 65_536
MAX_COUNT = 10**15
MAX_PROCESSES = 4096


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
    notes: list[str] = field(default_factory=list)  # what was assumed or left out
