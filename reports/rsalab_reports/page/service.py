"""What a service sees: one operation's delay, start-up and warm-up, and all cores at once."""

from rsalab_analysis import statistics
from rsalab_analysis.statistics import Series
from rsalab_reports import digits
from rsalab_reports.page.blocks import (
    Block,
    Column,
    Fold,
    Rows,
    Section,
    Table,
    Value,
    duration,
    estimate,
    number,
)
from rsalab_reports.page.findings import Findings, in_reading_order, usual_size
from rsalab_reports.page.phrases import LEVEL, count, work_name
from rsalab_reports.page.rows import RatioRow, ServiceRow, by_series

_MOST_ROWS = 1000
_MOST_ROWS_UNFOLDED = 24
_TIMES_NOTE = (
    "Half of all operations take at most the median, and 99 in 100 at most the 99th percentile. "
    "Start-up is the time until a new process can begin its work, and warm-up is the untimed work "
    "after that, which lets a JIT compiler settle. These figures have no intervals, and a "
    "99th percentile needs 100 timed operations."
)


def service_section(found: Findings) -> Section | None:
    if not found.programs and all(cell.workers == 1 for _, cell in found.throughput):
        return None
    blocks = _time_blocks(found) + _worker_blocks(found)
    title = "What would a service see?"
    return Section("service", title, blocks, short="Service") if blocks else None


def _time_blocks(found: Findings) -> list[Block]:
    times = by_series(statistics.cell_summary(found.run), ServiceRow)
    series = [
        key
        for key, row in times.items()
        if digits.known(row.p50_seconds) or digits.known(row.startup_seconds)
    ]
    if not series:
        return []
    operation = in_reading_order(cell.operation for _, cell in series)[0]
    bits = usual_size(cell.bits for _, cell in series if cell.operation == operation)
    first = [key for key in series if (key[1].bits, key[1].operation) == (bits, operation)]
    first = first[:_MOST_ROWS_UNFOLDED]
    title = f"One operation’s time: {work_name(bits, operation)}"
    blocks: list[Block] = [Table(*_times(found, first, times), title, _TIMES_NOTE)]
    if len(first) < len(series):
        note = f"The first {_MOST_ROWS:,}." if len(series) > _MOST_ROWS else ""
        table = Table(*_times(found, series[:_MOST_ROWS], times), note=note)
        blocks.append(Fold("The times of every test", [table], count(len(series), "row"), True))
    return blocks


def _names(found: Findings, series: list[Series]) -> tuple[list[Column], Rows]:
    """The system and the program, and whatever else tells the rows apart."""
    cells = [cell for _, cell in series]
    varied = [
        field
        for field in ("variant", "operation", "bits", "threads", "workers")
        if len({getattr(cell, field) for cell in cells}) > 1
    ]
    columns = [Column("System"), Column("Program")]
    columns += [Column(it.title(), numeric=it not in ("variant", "operation")) for it in varied]
    rows: Rows = [
        [found.name(target), found.contender_name(cell), *(str(getattr(cell, it)) for it in varied)]
        for target, cell in series
    ]
    return columns, rows


def _times(
    found: Findings, series: list[Series], times: dict[Series, ServiceRow]
) -> tuple[list[Column], Rows]:
    columns, rows = _names(found, series)
    for row, key in zip(rows, series, strict=True):
        it = times[key]
        row += map(duration, (it.p50_seconds, it.p99_seconds))
        row.append(duration(it.startup_seconds, 2))
        row.append(
            duration(it.warm_up_seconds, 2) if it.warm_up_seconds > 0 else Value("", detail="none")
        )
    return [*columns, *map(number, ("Median", "99th percentile", "Start-up", "Warm-up"))], rows


def _worker_blocks(found: Findings) -> list[Block]:
    series = [key for key in found.throughput if key[1].workers > 1][:_MOST_ROWS]
    if not series:
        return []

    gains = by_series(statistics.contrast_table(found.run, "workers", 1), RatioRow)
    columns, rows = _names(found, series)
    for row, key in zip(rows, series, strict=True):
        speed, gain = found.throughput[key], gains.get(key)
        row.append(estimate(speed.ops_per_s, speed.ci_low, speed.ci_high))
        if gain and digits.known(gain.ratio):
            figures = gain.ratio, gain.ratio_low, gain.ratio_high
            value, low, high = (100 * it / key[1].workers for it in figures)
            row += [estimate(*figures, "×"), estimate(value, low, high, "%")]
        else:
            row += [Value("", detail="no figure")] * 2
    columns += [
        number("Throughput", f"ops/s, {LEVEL} interval"),
        number("Scaling", "over one worker"),
        number("Efficiency", "scaling ÷ workers"),
    ]
    cells = [cell for _, cell in series]
    counts, works = {it.workers for it in cells}, {(it.bits, it.operation) for it in cells}
    title = f"{min(counts) if len(counts) == 1 else 'Several'} workers at once"
    title += f": {work_name(*min(works))}" if len(works) == 1 else ""
    note = "Each worker is a process of its own, and the throughput is that of them all."
    note += "" if gains else " To see the scaling, measure one worker too."
    return [Table(columns, rows, title, note)]
