"""Two runs, cell by cell: what got slower, and where the runs cannot be compared."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rsalab_analysis.regressions.environment import environment_of, possible_causes, setting_of
from rsalab_analysis.regressions.reference import (
    REFERENCE_VERDICT,
    Reference,
    basis_text,
    log_levels,
    references,
    starved_targets,
)
from rsalab_analysis.runs.cell import CELL_COLUMNS, RELEASED_CELL_COLUMNS, Cell
from rsalab_analysis.runs.copies import distinct_runs
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics import VERDICT_CONFIDENCE, run_warnings, verdict
from rsalab_analysis.statistics.estimate import Estimates, each_of, independent_sum
from rsalab_analysis.statistics.rounds import grid_of
from rsalab_analysis.statistics.verdicts import ratio_bounds
from rsalab_analysis.statistics.warning import counted, some_cells

NOT_COMPARABLE = "not comparable"
_LOST_NAMED = 5
_LONGEST_CAUSE = 200
COLUMNS = ["target", *RELEASED_CELL_COLUMNS, "basis", "ratio", "ratio_low", "ratio_high", "verdict"]


@dataclass(frozen=True)
class RunComparison:
    table: pd.DataFrame  # `ratio` is new over old, so below 1 is slower
    notes: list[str]
    lost: list[str]  # each cell that the old run measured and the new one could not, and why

    @property
    def judged(self) -> pd.DataFrame:
        return self.table[~self.table["verdict"].isin([NOT_COMPARABLE, REFERENCE_VERDICT])]

    def regressions(self, limit: float) -> pd.DataFrame:
        """The rows whose whole interval is more than the fraction `limit` below the old run."""
        return self.judged[self.judged["ratio_high"] < 1 - limit]

    def conclusion(self, limit: float | None) -> str:
        if not self.lost:
            return self._on_figures(limit)
        named = "; ".join(self.lost[:_LOST_NAMED]) + "; and more" * (len(self.lost) > _LOST_NAMED)
        others = "" if self.judged.empty else f" As for the others: {self._on_figures(limit)}"
        return f"Failure: the new run has lost {counted(len(self.lost), 'cell')}. {named}.{others}"

    def _on_figures(self, limit: float | None) -> str:
        judged = self.judged
        if self.table.empty:
            return "These runs cannot be compared: they have no target and cell in common."
        if judged.empty:
            return "These runs cannot be compared."
        cells = counted(len(judged), "cell")
        if limit is None:
            counts = judged["verdict"].value_counts()
            return f"Of {cells}: {', '.join(f'{n:,} {word}' for word, n in counts.items())}."
        beyond = f"more than {100 * limit:g}% slower"
        if regressions := len(self.regressions(limit)):
            return f"Regression: {regressions:,} of {cells} {beyond}."
        if unsure := int((judged["ratio_low"] < 1 - limit).sum()):
            return (
                f"No regression shown, but {unsure:,} of {cells} may be {beyond}. "
                "More rounds would tell."
            )
        return f"No regression: none of {cells} is {beyond}."


@dataclass(frozen=True)
class _Match:
    """One target in both runs."""

    label: str
    cells: list[Cell]
    against: list[Reference | None]
    is_reference: list[bool]
    change: Estimates
    obstacle: str | None
    notes: list[str]

    def fixed_verdicts(self) -> list[str | None]:
        """None for each cell that is to be judged."""
        has_reference = any(self.against)
        return [
            NOT_COMPARABLE
            if self.obstacle or np.isnan(error)
            else (REFERENCE_VERDICT if has_reference and is_reference else None)
            for is_reference, error in zip(self.is_reference, self.change.error, strict=True)
        ]


def compare_runs(old: Run, new: Run) -> RunComparison:
    """Targets are matched by name, unless each run has only one."""
    before, after = list(old.manifest.targets), list(new.manifest.targets)
    if len(before) == len(after) == 1:
        names, notes = [(before[0], after[0])], []
    else:
        names = [(name, name) for name in after if name in before]
        notes = [f"Only the old run has target {name}." for name in before if name not in after]
        notes += [f"Only the new run has target {name}." for name in after if name not in before]
    notes += [
        f"The {age} run is unfinished."
        for age, run in (("old", old), ("new", new))
        if run.manifest.finished is None
    ]
    matches = [_match(old, new, *pair) for pair in names]
    judged = sum(fixed is None for match in matches for fixed in match.fixed_verdicts())
    confidence = each_of(judged, VERDICT_CONFIDENCE)
    rows = [row for match in matches for row in _rows(match, confidence, new.manifest.same_within)]
    notes += [f"{match.label}: {note}" for match in matches for note in match.notes]
    if len(distinct_runs([old, new])) == 1:
        notes.append("The two are copies of one run, so they can show no change.")
    lost = [text for pair in names for text in _lost(old, new, *pair)]
    return RunComparison(pd.DataFrame(rows, columns=COLUMNS), notes, lost)


def _lost(old: Run, new: Run, was: str, now: str) -> Iterator[str]:
    """A cell that hangs or crashes is the worst regression, and it leaves no figure to judge."""
    target, measured = new.manifest.targets[now], grid_of(new).row_of
    if target.kind == "imported":  # which planned nothing
        return
    failed = new.samples[(new.samples["status"] != "ok") & (new.samples["target"] == now)]
    causes = {
        Cell._make(cell): f"{status}: {error}" if isinstance(error, str) else status
        for status, error, *cell in failed[["status", "error", *CELL_COLUMNS]].to_numpy().tolist()
    }
    for each in new.manifest.exclusions:
        if each.target in (None, now):
            causes[each.cell] = f"{each.status}: {each.reason}"
    for cell in new.manifest.cells:
        if (was, cell) in grid_of(old).row_of and (now, cell) not in measured:
            cause = causes.get(cell) or target.error or "not measured"
            yield f"{cell} on {target.label(now)}, {cause[:_LONGEST_CAUSE].rstrip('.')}"


def _match(old: Run, new: Run, was: str, now: str) -> _Match:
    old_grid, new_grid = grid_of(old), grid_of(new)
    old_cells = [cell for target, cell in old_grid.series if target == was]
    new_cells = [cell for target, cell in new_grid.series if target == now]
    cells = [cell for cell in new_cells if (was, cell) in old_grid.row_of]
    changed = possible_causes(environment_of(old.manifest, was), environment_of(new.manifest, now))
    notes = [f"what differs is {'; '.join(map(str, changed))}."] if changed else []
    for age, own in (("old", old_cells), ("new", new_cells)):
        if alone := sorted(set(own) - set(cells)):
            notes.append(f"only the {age} run has a figure for {some_cells(alone)}.")

    # Another version of a reference is another reference.
    renewed = {cause.name for cause in changed}
    before, after = references(old), references(new)
    against = [
        to if to and to == before.get((was, cell)) and to.cell.engine not in renewed else None
        for cell, to in ((cell, after.get((now, cell))) for cell in cells)
    ]
    change = _difference(
        log_levels(new_grid, [(now, cell) for cell in cells], against),
        log_levels(old_grid, [(was, cell) for cell in cells], against),
    )

    is_reference = [new.manifest.engine(cell.engine).reference for cell in cells]
    ours = [to for to, is_one in zip(against, is_reference, strict=True) if not is_one]
    bare = bool(cells) and not (ours and all(ours))
    obstacle = (
        _other_setting(old, new, was, now)
        or _disturbance(new, now, "new", bare)
        or _disturbance(old, was, "old", bare)
    )
    if obstacle:
        notes.append(f"cannot be compared, because {obstacle}.")
    elif bare:
        notes.append(
            "with no common reference to measure against, a change in the machine's own speed "
            "would pass for one in the code. Add one, such as engine `openssl`, to both runs."
        )
    if lone := [c for c, error in zip(cells, change.error, strict=True) if np.isnan(error)]:
        notes.append(f"too few rounds for an interval, so no verdict, in {some_cells(lone)}.")
    labels = old.manifest.targets[was].label(was), new.manifest.targets[now].label(now)
    return _Match(
        " → ".join(dict.fromkeys(labels)), cells, against, is_reference, change, obstacle, notes
    )


def _other_setting(old: Run, new: Run, was: str, now: str) -> str | None:
    before, after = setting_of(old.manifest, was), setting_of(new.manifest, now)
    targets = old.manifest.targets[was], new.manifest.targets[now]
    if not all(target.as_machine().cpu_model for target in targets):
        return "a run does not record its CPU, so the machines may differ"
    if before != after:
        return f"the machines differ (old: {before}; new: {after}). Measure both on one"
    return None


def _disturbance(run: Run, target: str, age: str, bare: bool) -> str | None:
    """`bare` means that some cells have no reference."""
    if target in starved_targets(run):
        return f"the {age} run was short of CPU. Stop the other work and measure again"
    if bare and any(w.target == target and w.kind in ("steal", "busy") for w in run_warnings(run)):
        return (
            f"the machine was busy in the {age} run, and there is no common reference to allow for "
            "it. Measure again, or add one, such as engine `openssl`, to both runs"
        )
    return None


def _difference(first: Estimates, second: Estimates) -> Estimates:
    both = {name: np.append(mine, getattr(second, name)) for name, mine in vars(first).items()}
    rows = np.arange(2 * len(first.value)).reshape(2, -1).T
    return independent_sum(Estimates(**both), rows, np.tile([1.0, -1.0], (len(rows), 1)))


def _rows(match: _Match, confidence: float, same_within: float) -> Iterator[tuple[object, ...]]:
    ratio, (low, high) = np.exp(match.change.value), ratio_bounds(match.change, confidence)
    for row, fixed in enumerate(match.fixed_verdicts()):
        basis, figures = basis_text(match.against[row]), (ratio[row], low[row], high[row])
        word = fixed or verdict(low[row], high[row], same_within)
        yield (match.label, *match.cells[row].released, basis, *figures, word)
