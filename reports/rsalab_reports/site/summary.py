"""Where a history stands: in a sentence, as lines of trouble, as Markdown and as JSON."""

import json
import math
from collections.abc import Iterator, Sequence

import pandas as pd

from rsalab_analysis.regressions.change_points import MIN_BASELINE, spread_of
from rsalab_analysis.regressions.last_night import RECENT, Reading, Standing
from rsalab_analysis.regressions.rule import Shift
from rsalab_analysis.regressions.trends import NIGHTS_TO_JUDGE, Change, Track, Trend
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics.warning import counted
from rsalab_reports import digits
from rsalab_reports.export import frame_text

SUMMARY_FORMAT = 1
_MOST_ROWS = 100  # GitHub drops a step's summary that is over 1 MiB


def percent(change: float) -> str:
    """Of a log speed. Beyond a doubling or a halving, a factor reads better."""
    if abs(change) > math.log(2):
        return (
            f"{'×' if change > 0 else '÷'}{digits.significant(math.exp(min(abs(change), 99)), 2)}"
        )
    size = math.expm1(change)
    return f"{size:+.{int(abs(size) < 0.1)}%}".replace("-", "−")


def percent_interval(shift: Shift) -> str:
    return f"{percent(shift.low)} to {percent(shift.high)}" if digits.known(*shift) else ""


def headline(standing: Standing) -> str:
    """All that is wrong, or else that nothing is."""
    said = []
    if standing.regressions:
        found = counted(len(standing.regressions), "regression")
        said.append(f"{found} found in the last {RECENT.days} days.")
    if shifts := [it.usual.shift.value for _, it in standing.unconfirmed if it.usual]:
        size = f"{'the worst ' * (len(shifts) > 1)}{percent(min(shifts))}"
        said.append(
            f"Last night was slower than usual in {counted(len(shifts), 'cell')} ({size}), "
            "as yet unconfirmed."
        )
    if not any(it.readings for it in standing.latest):
        said.append("The latest run has no figures.")
    elif standing.failures:
        said.append(f"{counted(len(standing.failures), 'cell')} failed or vanished last night.")
    if obstacle := next((it.obstacle for it in standing.latest if it.obstacle), None):
        said.append(f"Last night cannot be judged, because {obstacle}.")
    return " ".join(said) or _all_clear(standing)


def _all_clear(standing: Standing) -> str:
    young = sum(len(it.track.nights) < NIGHTS_TO_JUDGE for it in standing.latest)
    wait = f"a machine needs {NIGHTS_TO_JUDGE} runs"
    if not any(reading.usual for it in standing.latest for reading in it.readings):
        return "Too early to judge the latest run: it has none to be compared with."
    if young == len(standing.latest):
        return f"Last night shows no large regression. Too early for small ones: {wait}."
    others = f" Too early for small ones on {counted(young, 'machine')}: {wait}." if young else ""
    if any(change.verdict == "slower" for change in standing.recent):
        return f"No regression stands: those of the last {RECENT.days} days are repaired.{others}"
    return f"No regression found in the last {RECENT.days} days.{others}"


def trouble(standing: Standing) -> Iterator[str]:
    """A line for each regression and failure."""
    for change in standing.regressions:
        unsure = "" if change.has_reference else " No fixed reference rules out the machine."
        yield (
            f"Slower since {change.after.date}: {change.cell} on {change.label}, "
            f"{percent(change.shift.value)}. What changed: {change.explanation}.{unsure}"
        )
    for track, reading in standing.unconfirmed:
        yield f"Slower last night, unconfirmed: {reading.trend.cell} on {track.label}, " + (
            f"{against_usual(reading)}."
        )
    for track, missing in standing.failures:
        yield f"Failed: {missing.cell} on {track.label}, {missing.cause}."
    for last in standing.latest:
        if not last.readings and not last.failures:
            yield f"Failed: {last.track.label} has no figures."
        if last.obstacle:
            yield f"Not judged: {last.track.label}, because {last.obstacle}."
        if any(track is last.track for track, _ in standing.unconfirmed):
            yield from (f"{last.track.label}: {note}" for note in last.notes)


def against_usual(reading: Reading) -> str:
    if reading.usual is None:
        return ""
    interval = percent_interval(reading.usual.shift) or "no interval"
    return f"{percent(reading.usual.shift.value)} ({interval})"


def status(trend: Trend) -> str:
    if trend.changes:
        last = trend.changes[-1]
        return f"{percent(last.shift.value)} since {last.after.started:%Y-%m-%d}"
    if len(trend.points) < MIN_BASELINE:
        return "too early"
    # With the noise beside it, a reader can tell how small a step could have been seen.
    steps = "too early for steps" if len(trend.points) < NIGHTS_TO_JUDGE else "no step"
    return f"{steps}; nights vary by {spread_of(trend.values):.1%}"


def summary_markdown(standing: Standing) -> str:
    history, latest = standing.history, standing.history.nights[-1]
    parts = [
        f"## {headline(standing)}\n",
        f"{counted(len(history.nights), 'run')}; the latest began at {latest.date} UTC.\n",
    ]
    failures = [(track.label, str(it.cell), it.cause) for track, it in standing.failures]
    parts += _section("Failures", failures, ["target", "cell", "cause"])
    changes = [
        (
            *(it.after.date, it.label, str(it.setting), str(it.cell)),
            *(percent(it.shift.value), it.verdict, it.explanation),
        )
        for it in standing.recent
    ]
    columns = ["since", "target", "machine", "cell", "step", "verdict", "what changed"]
    parts += _section("Recent changes", changes, columns)
    figures = [
        (
            *(last.track.label, str(last.track.setting), str(it.trend.cell)),
            digits.with_interval(*it.trend.points[-1].result.speed.typical.as_range()),
            *(against_usual(it), it.verdict, status(it.trend)),
        )
        for last in standing.latest
        for it in worst_first(last.readings)
    ]
    columns = ["target", "machine", "cell", "operations/s", "against usual", "verdict", "trend"]
    parts += _section("Last night against the usual level", figures, columns)
    notes = [(last.track.label, note) for last in standing.latest for note in last.notes]
    parts += _section("Notes", notes, ["target", "note"])
    problems = [*history.unread, *((latest.date, remark) for remark in latest.remarks)]
    parts += _section("Left out or incomplete", problems, ["run", "reason"])
    return "\n".join(parts)


def worst_first(readings: Sequence[Reading]) -> list[Reading]:
    return sorted(readings, key=lambda it: (not it.is_slower_by(0), not it.trend.changes))


def _section(title: str, rows: Sequence[tuple[str, ...]], columns: list[str]) -> list[str]:
    if not rows:
        return []
    table = frame_text(pd.DataFrame(list(rows[:_MOST_ROWS]), columns=columns), "markdown")
    more = [f"The site has {len(rows) - _MOST_ROWS:,} more.\n"] if len(rows) > _MOST_ROWS else []
    return [f"### {title}\n", table, *more]


def summary_json(standing: Standing) -> str:
    history = standing.history
    document = {
        "format": SUMMARY_FORMAT,
        "headline": headline(standing),
        "runs": len(history.nights),
        "latest": history.nights[-1].started.isoformat(),
        "trouble": list(trouble(standing)),
        "last_night": [
            _series(last.track, it.trend.cell)
            | {"ops_per_s": math.exp(it.trend.points[-1].result.speed.typical.value)}
            | {"basis": it.usual.basis if it.usual else None}
            | _ratio(it.usual.shift if it.usual else None)
            | {"verdict": it.verdict}
            for last in standing.latest
            for it in last.readings
        ],
        "failures": [
            _series(track, it.cell) | {"cause": it.cause} for track, it in standing.failures
        ],
        "changes": [
            _series(it, it.cell)
            | {"basis": it.basis, **_ratio(it.shift), "verdict": it.verdict}
            | {"since": it.after.started.isoformat(), "found": it.found.started.isoformat()}
            | {"standing": it in standing.regressions, "causes": [c._asdict() for c in it.causes]}
            for it in history.changes
        ],
        "notes": [f"{last.track.label}: {note}" for last in standing.latest for note in last.notes],
        "left_out": [folder._asdict() for folder in history.unread],
    }
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def _series(where: Track | Change, cell: Cell) -> dict[str, object]:
    return {"target": where.label, "machine": str(where.setting), **cell._asdict()}


def _ratio(shift: Shift | None) -> dict[str, float | None]:
    figures = shift.as_range() if shift else (math.nan,) * 3
    names = "ratio", "ratio_low", "ratio_high"
    return {name: it if digits.known(it) else None for name, it in zip(names, figures, strict=True)}
