"""From raw samples to a grid of work, with a row per series and a column per round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from rsalab_analysis.runs.cell import CELL_COLUMNS, PARALLEL_FIELDS, Cell
from rsalab_analysis.runs.planned import planned_rounds
from rsalab_analysis.runs.run import Run
from rsalab_analysis.statistics.estimate import Flags, Floats, Integers, divide

Series = tuple[str, Cell]  # a target's name and a cell
SERIES_COLUMNS = ["target", *CELL_COLUMNS]


@dataclass(frozen=True, eq=False)
class Turns:
    """Laid out as the grid is. Series with one `group` in a round took turns with each other."""

    seconds: Floats
    counts: Floats
    lost_seconds: Floats
    waited_seconds: Floats  # NaN where the system does not tell
    group: Integers  # -1 where the series took no turns


@dataclass(frozen=True, eq=False)
class Grid:
    """Series are in the manifest's order, and each has a usable sample.

    The work of a round is its whole process, or where it has none its turns.
    """

    series: list[Series]
    boots: Integers  # of each column
    seconds: Floats  # of work; 0 where the round is missing
    counts: Floats
    is_whole: Flags  # where that work is a whole process
    turns: Turns
    targets: Integers  # of each row: equal within a target
    imported: Flags  # of each row: its round numbers pair it with nothing
    is_random: Flags  # of each row: its time is luck
    is_rsabench: Flags  # of each row
    hosts: Integers  # of each row: equal where the targets shared a physical machine
    # One entry per sample of the run:
    sample_row: Integers  # -1 where it is not used
    sample_column: Integers
    sample_seconds: Floats
    unusable: Flags  # reported as ok, yet with no positive time or count

    @cached_property
    def row_of(self) -> dict[Series, int]:
        return {series: row for row, series in enumerate(self.series)}

    @cached_property
    def rows_by_target(self) -> dict[str, Integers]:
        rows: dict[str, list[int]] = {}
        for row, (target, _) in enumerate(self.series):
            rows.setdefault(target, []).append(row)
        return {target: np.array(own) for target, own in rows.items()}

    @cached_property
    def log_speed(self) -> Floats:
        return np.log(divide(self.counts, self.seconds))

    def spread(self, per_sample: "pd.Series[float] | Floats") -> Floats:
        """A figure of each sample, laid out as the grid is, with NaN where it is unknown."""
        used = self.sample_row >= 0
        laid_out = np.full(self.seconds.shape, np.nan)
        laid_out[self.sample_row[used], self.sample_column[used]] = np.asarray(per_sample)[used]
        return laid_out


_GRIDS: WeakKeyDictionary[Run, Grid] = WeakKeyDictionary()


def grid_of(run: Run) -> Grid:
    """Built once per run, since every table needs it."""
    if run not in _GRIDS:
        _GRIDS[run] = _build_grid(run)
    return _GRIDS[run]


def _build_grid(run: Run) -> Grid:
    samples = run.samples
    found, codes = _series_codes(samples)
    void = {(e.target, e.cell) for e in run.manifest.exclusions if e.status == "void"}
    is_void = np.array([s in void or (None, s[1]) in void for s in found], dtype=bool)
    finished = (samples["status"].to_numpy() == "ok") & ~is_void[codes]
    in_turns = finished & (samples["method"].to_numpy() == "turns")
    finished &= ~in_turns

    counts = samples["count"].to_numpy()
    loop = samples["loop_seconds"].to_numpy()
    startup = np.nan_to_num(samples["startup_seconds"].to_numpy())
    work = samples["total_seconds"].to_numpy() - startup
    is_swamped = ~(work > 0) | _much_start_up(codes, finished, loop, startup)
    is_warmed = samples["warm_up_seconds"].notna().to_numpy()
    # hyperfine's time then holds too much else, so that of the loop alone stands in.
    by_loop = finished & (is_warmed | (is_swamped & (loop > 0)))
    work = np.where(by_loop, loop, work)
    is_usable = (work > 0) & (counts > 0)
    numbers, columns = np.unique(samples["round"].to_numpy(), return_inverse=True)
    whole = finished & is_usable
    places = codes * len(numbers) + columns
    turns = _latest(in_turns & is_usable, places, samples["repeat"].to_numpy())
    used = whole | (turns & ~np.isin(places, places[whole]))

    order = _in_manifest_order(run, found, np.unique(codes[used]).tolist())
    row_of_code = np.full(len(found), -1)
    row_of_code[order] = np.arange(len(order))
    rows = np.where(used, row_of_code[codes], -1)

    shape = (len(order), max(len(numbers), 1))
    grid_seconds, grid_counts = np.zeros(shape), np.zeros(shape)
    np.add.at(grid_seconds, (rows[used], columns[used]), work[used])
    np.add.at(grid_counts, (rows[used], columns[used]), counts[used])
    is_whole = np.zeros(shape, dtype=bool)
    is_whole[rows[whole], columns[whole]] = True
    boots = np.zeros(shape[1], dtype=np.int64)
    # A restart that nobody planned is no sample of boots: it gets a warning, not a level.
    rebooted = any(each.kind == "reboot" for each in run.manifest.disturbances)
    if run.manifest.config.boots > 1 or not rebooted:
        np.maximum.at(boots, columns, samples["boot"].to_numpy())

    series = [found[code] for code in order]
    imports = {name for name, target in run.manifest.targets.items() if target.kind == "imported"}
    host_of = {name: target.host for name, target in run.manifest.targets.items()}
    _, hosts = np.unique([host_of[target] for target, _ in series], return_inverse=True)
    return Grid(
        series=series,
        boots=boots,
        seconds=grid_seconds,
        counts=grid_counts,
        is_whole=is_whole,
        turns=_turns(samples[turns], (row_of_code[codes[turns]], columns[turns]), shape),
        targets=np.unique([target for target, _ in series], return_inverse=True)[1],
        imported=np.array([target in imports for target, _ in series], dtype=bool),
        is_random=np.array([cell.traits.is_random for _, cell in series], dtype=bool),
        is_rsabench=np.array([run.manifest.engine(it.engine).shared for _, it in series], bool),
        hosts=hosts,
        sample_row=rows,
        sample_column=columns,
        sample_seconds=work,
        unusable=finished & ~whole,
    )


def _much_start_up(codes: Integers, finished: Flags, loop: Floats, startup: Floats) -> Flags:
    """The samples of each series whose start-up usually takes over half as long as its work.

    Start-up varies, so the difference of two times would be noisier than the machine is.
    """
    is_long = finished & (2 * startup > loop)
    votes = np.bincount(codes, weights=2 * is_long.astype(float) - finished)
    return np.asarray(votes[codes] > 0)


def _latest(chosen: Flags, places: Integers, repeats: Integers) -> Flags:
    """Turns that `resume` took again, with all their partners, replace the earlier ones."""
    newest = pd.Series(np.where(chosen, repeats, -1)).groupby(places).transform("max")
    return np.asarray(chosen & (repeats == newest))


def _turns(samples: pd.DataFrame, at: tuple[Integers, Integers], shape: tuple[int, int]) -> Turns:
    turns = Turns(
        np.zeros(shape), np.zeros(shape), np.zeros(shape), np.zeros(shape), np.full(shape, -1)
    )
    turns.seconds[at], turns.counts[at] = samples["total_seconds"], samples["count"]
    turns.lost_seconds[at] = samples["lost_seconds"]
    turns.waited_seconds[at] = samples["waited_seconds"]
    turns.group[at] = pd.factorize(samples["group"])[0]
    return turns


def _series_codes(samples: pd.DataFrame) -> tuple[list[Series], Integers]:
    seen: dict[tuple[str, str, str, int, int, str], int] = {}
    keys = zip(*(samples[name].tolist() for name in SERIES_COLUMNS), strict=True)
    codes = np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=np.int64)
    return [(key[0], Cell(*key[1:])) for key in seen], codes


def _in_manifest_order(run: Run, found: list[Series], codes: list[int]) -> list[int]:
    targets = {name: place for place, name in enumerate(run.manifest.targets)}
    cells = {cell: place for place, cell in enumerate(run.manifest.cells)}

    def place(code: int) -> tuple[int, int]:
        target, cell = found[code]
        return targets[target], cells.get(cell, len(cells))

    return sorted(codes, key=place)


def series_frame(run: Run, series: Sequence[Series]) -> pd.DataFrame:
    """The columns that name each series: target, os and the cell."""
    systems = {name: target.os for name, target in run.manifest.targets.items()}
    rows = [(target, systems[target], *cell) for target, cell in series]
    frame = pd.DataFrame(rows, columns=["target", "os", *CELL_COLUMNS])
    return frame if rows else frame.astype(dict.fromkeys(["bits", *PARALLEL_FIELDS], "int64"))


def hole_table(run: Run) -> pd.DataFrame:
    """Each series that has fewer usable `samples` than the `planned` rounds."""
    grid, manifest = grid_of(run), run.manifest
    usable = dict(zip(grid.series, (grid.counts > 0).sum(axis=1).tolist(), strict=True))
    excluded = {(exclusion.target, exclusion.cell) for exclusion in manifest.exclusions}
    # A generator, since only a run with `rounds: auto` needs the work of it.
    planned = planned_rounds(manifest, _begun(run))
    holes = [
        (name, cell)
        for name, target in manifest.targets.items()
        if target.kind != "imported"  # an import holds what it holds; nothing was planned
        for cell in manifest.cells
        if usable.get((name, cell), 0) < len(planned[cell])
        and not excluded & {(None, cell), (name, cell)}
    ]
    return series_frame(run, holes).assign(
        samples=np.array([usable.get(series, 0) for series in holes], dtype=np.int64),
        planned=np.array([len(planned[cell]) for _, cell in holes], dtype=np.int64),
    )


def _begun(run: Run) -> Iterator[tuple[Cell, int]]:
    begun = run.samples[["round", *CELL_COLUMNS]].drop_duplicates()
    for number, *cell in begun.itertuples(index=False):
        yield Cell(*cell), number
