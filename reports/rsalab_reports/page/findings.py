"""One run's statistics, computed once and indexed the way the sections ask for them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from pydantic import JsonValue

from rsalab_analysis import statistics
from rsalab_analysis.machines.systems import UNDER_WINE
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import Manifest, VariantRecord
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import Ratio, Series
from rsalab_analysis.statistics.comparisons import baseline_pairs
from rsalab_reports.page.phrases import OPERATION_NAMES, count, shorten, system_name
from rsalab_reports.page.rows import ComparisonRow, HoleRow, SummaryRow, ThroughputRow, by_series

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

USUAL_BITS = 2048
_LONGEST_NAME_IN_CHART = 22


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def preferred(options: Iterable[Key], *favourites: Key) -> Key:
    """The first favourite that is among the options, or else the commonest option."""
    counts = Counter(options)
    return next((it for it in favourites if it in counts), counts.most_common(1)[0][0])


def usual_size(sizes: Iterable[int]) -> int:
    """2048 bits, or the nearest size above, or else the largest."""
    return min(sizes, key=lambda bits: (bits < USUAL_BITS, abs(bits - USUAL_BITS)))


def plainest(cells: Iterable[Cell]) -> list[Cell]:
    """The cells of one engine, the default if it was measured, that use the fewest cores."""
    cells = list(cells)
    if not cells:
        return []
    engine = preferred((cell.engine for cell in cells), "mont")
    return least_parallel(cell for cell in cells if cell.engine == engine)


def least_parallel(cells: Iterable[Cell]) -> list[Cell]:
    alike = grouped(cells, lambda cell: (cell.workers, cell.threads))
    return alike[min(alike)] if alike else []


def in_reading_order(operations: Iterable[str]) -> list[str]:
    found = dict.fromkeys(operations)
    return [name for name in dict.fromkeys([*OPERATION_NAMES, count, *found]) if name in found]


def cell_names(cells: Sequence[Cell]) -> list[str]:
    """A name for each cell, from only the fields in which the cells differ."""
    varied = [len(set(values)) > 1 for values in zip(*cells, strict=True)]
    if not any(varied):
        return [f"{cell.operation} {cell.bits}" for cell in cells]
    names = []
    for variant, engine, threads, bits, operation, workers in cells:
        words = (variant, engine, f"{threads} thr.", str(bits), operation, count(workers, "worker"))
        names.append(" ".join(words[field] for field in (4, 3, 0, 1, 2, 5) if varied[field]))
    return names


def program_specs(manifest: Manifest) -> dict[str, JsonValue]:
    """The config's `programs`."""
    specs = manifest.config.as_written().get("programs")
    return specs if isinstance(specs, dict) else {}


def programs_of(manifest: Manifest) -> list[str]:
    """The engines that are a library or a user's program, with figures or without."""
    named, engines = program_specs(manifest), manifest.engines.items()
    return [name for name, it in engines if it.library or name in named]


class Findings:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.manifest = run.manifest
        self.targets = run.manifest.targets
        self.machines = {name: target.as_machine() for name, target in self.targets.items()}
        self.programs = programs_of(run.manifest)
        self.baseline = next(iter(self.targets), "")
        self.throughput = by_series(statistics.throughput_table(run), ThroughputRow)
        self.comparisons = by_series(statistics.comparisons_table(run), ComparisonRow)
        self.counterparts = dict(baseline_pairs(run))  # the series that each is compared with
        self.summaries = by_series(statistics.cell_summary(run), SummaryRow)
        self.holes = by_series(statistics.hole_table(run), HoleRow)
        self.warnings = statistics.run_warnings(run)
        self.cells = {
            target: [cell for _, cell in series]
            for target, series in grouped(self.throughput, lambda series: series[0]).items()
        }
        self.variants: dict[tuple[str, int], VariantRecord] = {
            (record.variant, record.bits): record for record in run.manifest.variants
        }

    def label(self, target: str) -> str:
        """As the config and the exported tables name it."""
        return self.targets[target].label(target)

    def name(self, target: str) -> str:
        """For a heading or a table."""
        return self._names[target]

    @cached_property
    def _names(self) -> dict[str, str]:
        return {target: system_name(self.manifest, target) for target in self.targets}

    def named(self, target: str) -> str:
        """For the middle of a sentence."""
        name = self.name(target)
        return f"the {name}" if name.startswith(UNDER_WINE) else name

    def on(self, target: str) -> str:
        """`on Linux`, or `under Wine`."""
        name = self.name(target)
        is_wine = name.startswith(UNDER_WINE)
        return name.replace(UNDER_WINE, "under Wine") if is_wine else f"on {name}"

    def chart_label(self, target: str) -> str:
        """A long name is cut, but never its marks, and never into another's name."""
        short = [shorten(name, _LONGEST_NAME_IN_CHART) for name in self.targets]
        mine = shorten(target, _LONGEST_NAME_IN_CHART)
        name = self.name(target)
        return name.replace(f"“{target}”", mine if short.count(mine) == 1 else target, 1)

    def is_users(self, cell: Cell) -> bool:
        return cell.engine in self.programs and not self.manifest.engine(cell.engine).library

    def is_shared(self, cell: Cell) -> bool:
        """Whether a ratio of two targets in this cell is about the targets alone."""
        return self.manifest.engine(cell.engine).shared

    def is_checked(self, cell: Cell) -> bool:
        """A program's own variant is always unreviewed, and its known variants are checked."""
        return self.manifest.engine(cell.engine).checked or self.safety(cell) != "unreviewed"

    def contender_name(self, cell: Cell, with_variant: bool = False) -> str:
        """Beside a library, our own engines go by the name of their program."""
        name = f"“{cell.engine}”" if self.is_users(cell) else cell.engine
        if self.is_shared(cell):
            program = self.manifest.engine(name).program
            name = program if name == "mont" else f"{program} {name}"
        return f"{cell.variant} in {name}" if with_variant else name

    def version(self, target: str, engine: str) -> str:
        """With the back end, as the program itself gave them."""
        if path := self.machines[target].paths.get(engine):
            return f"rsalab {self.manifest.rsalab_version} ({path})"
        return self.targets[target].tools.get(engine, "")

    def safety(self, cell: Cell) -> str:
        record = self.variants.get((cell.variant, cell.bits))
        return record.safety if record else "unreviewed"

    @cached_property
    def main_target(self) -> str:
        """Where variants and sizes are compared: the fullest of the most real targets."""

        def rank(name: str) -> tuple[bool, bool, int, bool]:
            target = self.targets[name]
            ours = sum(cell.engine not in self.programs for cell in self.cells[name])
            return target.kind == "imported", target.emulated, -ours, target.wine

        return min(self.cells, key=rank)

    def judged_ratio(self, pairs: Sequence[tuple[Series, Series]], among: int = 1) -> Ratio:
        """With an interval as strict as a table's verdicts, when it is one of `among`."""
        stricter = round((1 - statistics.CONFIDENCE) / (1 - statistics.VERDICT_CONFIDENCE))
        return statistics.paired_ratio(self.run, pairs, comparisons=stricter * among)

    def verdict(self, ratio: Ratio) -> str:
        return statistics.verdict(ratio.low, ratio.high, self.manifest.same_within)
