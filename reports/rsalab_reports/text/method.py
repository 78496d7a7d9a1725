"""How the runs were measured and analysed, in sentences that say only what they record."""

from collections.abc import Iterator, Sequence

from rsalab_analysis.results import Results, RunResults
from rsalab_reports.text.caveats import JOINED_METHOD
from rsalab_reports.text.figures import LEVEL, VERDICT_LEVEL, band
from rsalab_reports.text.words import listed, span

_IMPORTED = (
    "Imported figures were measured by other means, at other times. They are compared without "
    "pairing, start-up is not subtracted, and rsalab did not check their results."
)


def method_paragraphs(results: Results) -> list[list[str]]:
    measured = measured_runs(results)
    kinds = {it.kind for run in results.runs for it in run.machines.values()}
    design = [*(_design(measured) if measured else ()), *[_IMPORTED] * ("imported" in kinds)]
    return [it for it in (design, list(_statistics(results))) if it]


def measured_runs(results: Results) -> list[RunResults]:
    """Those with a figure that was not imported."""
    runs = results.runs
    return [it for it in runs if any(it.machines[name].kind != "imported" for name in it.targets)]


def _design(runs: Sequence[RunResults]) -> Iterator[str]:
    configs = [it.manifest.config for it in runs]
    operations = dict.fromkeys(cell.traits for it in runs for _, cell in it.measured)
    yield from (f"Operation “{it.name}”: {it.summary}" for it in operations if it.summary)
    yield "All systems had the same keys. A test with a wrong result has no figure."
    rounds = span(speed.rounds for it in runs for speed in it.throughputs.values())
    yield (
        "A round takes one sample of each combination of variant, engine, key size and operation "
        f"on each system, in a shuffled order. The number of rounds was {rounds}."
    )
    if any(it.rounds == "auto" for it in configs):
        yield (
            "A combination was measured until its comparisons were settled or the time ran out, "
            "and the intervals allow for that repeated testing."
        )
    if wanted := listed(dict.fromkeys(it.precision for it in configs if it.precision)):
        yield f"Rounds went on until the intervals were within ±{wanted} or the time ran out."
    if seconds := [it.seconds_per_sample for it in configs if it.seconds_per_sample]:
        yield f"A sample was calibrated to last {span(seconds)} s, and excludes start-up."
    if any((it.run.samples["method"] == "turns").any() for it in runs):
        yield (
            "Where they could, the sides of a ratio took short turns, in random order. "
            "The ratio is from those turns, and their throughputs are set as far apart as it says. "
            "From 10 rounds on, rsabench’s turns without stalls are trimmed by 10% at each end."
        )
    if any(it.programs for it in runs):
        yield "Libraries and users’ programs were timed after a warm-up."
    if any(it.boots > 1 for it in configs):
        yield f"The rounds were spread over {span(it.boots for it in configs)} boots."
    pinned = [it.machines[name].pinned for it in runs for name in it.targets]
    if any(pinned):
        where = "" if all(pinned) else f", on {sum(map(bool, pinned))} of {len(pinned)} systems"
        yield f"Work of one thread was pinned to one core{where}."
    if seeds := listed(dict.fromkeys(str(it.seed) for it in configs if it.seed is not None)):
        yield f"Keys and order came from seed {seeds}."


def _statistics(results: Results) -> Iterator[str]:
    yield (
        "The round is the unit of replication. A throughput is the geometric mean over rounds, "
        f"trimmed by 20% at each end from 10 rounds on, with a {LEVEL} interval from Student’s t."
    )
    cells = [cell for _, cell in results.throughputs]
    for operation in dict.fromkeys(cell.traits for cell in cells if cell.traits.is_random):
        yield f"For {operation.noun} it is {operation.results} over total time."
    if any(cell.workers * cell.callers > 1 for cell in cells):
        yield "A figure for several workers or callers is that of all of them together."
    yield (
        "A ratio uses the rounds that both sides have. The intervals of a run’s ratios between "
        f"systems hold together with {VERDICT_LEVEL} confidence (Bonferroni), and so do those of "
        f"its speed-ups. A ratio is “same” if its interval lies within {band(results.same_within)} "
        "of 1, else “faster” or “slower” if it excludes 1, and otherwise “inconclusive”."
    )
    if any(run.manifest.joined for run in results.runs):
        yield JOINED_METHOD
    if results.is_pooled:
        yield (
            "A pooled figure is the geometric mean over machines, each of which counts once. "
            "Where all runs are from one machine, the run is the unit."
        )
    yield "Figures show only the digits that their intervals support."
    yield "Intervals are rounded outwards."
