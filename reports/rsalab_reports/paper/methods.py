"""The methods of a paper, in sentences that say only what the runs record."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC

from rsalab_analysis.claims import RULE, study_of
from rsalab_analysis.machines.likeness import CONFOUNDERS, differences
from rsalab_analysis.runs.manifest import Manifest
from rsalab_reports.page.findings import Findings, grouped
from rsalab_reports.page.phrases import LEVEL, VERDICT_LEVEL, band, listed, system_name
from rsalab_reports.page.trust import notices
from rsalab_reports.paper.results import Context, span
from rsalab_reports.paper.setting import machine_text
from rsalab_reports.paper.text import abridged, latex

_MOST_MACHINES_IN_PROSE = 3
_MOST_LISTED = 12
_LONGEST_VERSION = 100
_OPERATIONS = {
    ("sign", "verify"): "The operations sign and verify use PKCS#1 v1.5.",
    ("encrypt", "decrypt"): "The operations encrypt and decrypt are bare RSA, with no padding.",
    ("sign-pss", "verify-pss"): "PSS uses SHA-256, MGF1 and a salt of 32 bytes.",
    ("encrypt-oaep", "decrypt-oaep"): "OAEP uses SHA-256, MGF1 and an empty label.",
}


def methods_text(runs: Mapping[str, Findings], context: Context, pooled: bool) -> str:
    """As LaTeX, with a sentence on each line."""
    found = list(runs.values())
    measured = [it for it in found if any(it.targets[name].kind != "imported" for name in it.cells)]
    paragraphs = [
        [*_provenance(found), *_machines(found), *_software(found)],
        [*(_design(measured) if measured else ()), *_imports(found)],
        [*_statistics(found, pooled)],
        [RULE] if any(study_of(it.manifest) for it in found) else [],
        [*_limits(runs)],
    ]
    texts = [[latex(context.names(sentence)) for sentence in it] for it in paragraphs]
    cut = {form: abridged(name, 100) for name, form in context.names.changed.items() if "…" in form}
    texts[-1] += [latex(f"{form} stands for {name}.") for form, name in cut.items()]
    versions = listed(dict.fromkeys(_version(it.manifest) for it in found), _MOST_LISTED)
    verb = "measured" if measured else "analysed these figures"
    texts[0].insert(0, rf"We {verb} with rsalab {latex(versions)}~\cite{{rsalab}}.")
    body = "\n\n".join("\n".join(sentences) for sentences in texts if sentences)
    return f"\\begin{{sloppypar}}\n{body}\n\\end{{sloppypar}}\n"


def _version(manifest: Manifest) -> str:
    commit = f" (commit {manifest.commit})" if manifest.commit else ""
    return abridged(manifest.rsalab_version + commit, _LONGEST_VERSION)


def _provenance(found: Sequence[Findings]) -> Iterator[str]:
    days = sorted(it.manifest.started.astimezone(UTC) for it in found)
    first, last = (f"{day.day} {day:%B %Y}" for day in (days[0], days[-1]))
    when = f"on {first}" if first == last else f"between {first} and {last}"
    if len(found) == 1:
        yield f"The run, {abridged(found[0].manifest.run_id, _LONGEST_VERSION)}, began {when}."
    else:
        yield f"The {len(found)} runs began {when}."


def _machines(found: Sequence[Findings]) -> Iterator[str]:
    if len(found) == 1 and len(found[0].cells) <= _MOST_MACHINES_IN_PROSE:
        for name in found[0].cells:
            machine = machine_text(found[0].machines[name])
            yield f"{system_name(found[0].manifest, name)}: {machine}."
    else:
        machines = [it.machines[name] for it in found for name in it.cells]
        models = dict.fromkeys(abridged(it.cpu_model or "unknown", 70) for it in machines)
        yield (
            f"The table of systems describes all {len(machines)}. "
            f"Their CPUs were {listed(models, _MOST_LISTED)}."
        )
    if any(it.targets[name].wine for it in found for name in it.cells):
        yield "Wine runs the Windows program on Linux, so its figures say nothing of Windows."
    if any(it.targets[name].emulated for it in found for name in it.cells):
        yield "An emulated CPU’s speed is that of the emulator."


def _software(found: Sequence[Findings]) -> Iterator[str]:
    series = [(it, name, cell.engine) for it in found for name, cell in it.throughput]
    by_engine = grouped(dict.fromkeys(series), lambda it: it[2])
    for engine, own in by_engine.items():
        record = own[0][0].manifest.engine(engine)
        known = (
            it.targets[name].tools.get(engine) or it.machines[name].paths.get(engine)
            for it, name, _ in own
        )
        details = listed((abridged(it, _LONGEST_VERSION) for it in dict.fromkeys(known) if it), 6)
        is_path = not any(engine in it.targets[name].tools for it, name, _ in own)
        detail = f" ({'code path ' if is_path else ''}{details})" if details else ""
        unchecked = "" if record.checked else ", whose results rsalab could not check"
        program = abridged(record.library or record.program)
        what = details if details and program == engine else program + detail
        yield f"Engine {engine} is {what}{unchecked}."
    tools = [
        (tool, abridged(version, _LONGEST_VERSION))
        for it in found
        for name in it.cells
        for tool, version in it.targets[name].tools.items()
    ]
    versions = {
        tool: listed(dict.fromkeys(version for _, version in own))
        for tool, own in grouped(tools, lambda it: it[0]).items()
    }
    if "compiler" in versions and any(it.manifest.engine(e).shared for it, _, e in series):
        yield f"rsabench, rsalab’s own C code, was compiled by {versions['compiler']}."
    timers = grouped(by_engine, lambda it: by_engine[it][0][0].manifest.engine(it).timer)
    for timer, engines in timers.items():
        clock = f"hyperfine {versions.get('hyperfine', '')}".strip()
        clock = clock if timer == "hyperfine" else "the program’s own clock"
        yield f"Samples of {listed(engines, len(engines))} were timed by {clock}."


def _design(found: Sequence[Findings]) -> Iterator[str]:
    configs = [it.manifest.config for it in found]
    operations = {cell.operation for it in found for _, cell in it.throughput}
    yield from (text for names, text in _OPERATIONS.items() if operations & set(names))
    rounds = span(row.samples for it in found for row in it.summaries.values())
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
    if any((it.run.samples["method"] == "turns").any() for it in found):
        yield (
            "Where they could, the sides of a ratio also took short turns on one core, in random "
            "order and timed by their own clocks, and the ratio is from those turns. "
            "Their throughputs are then set as far apart as that ratio."
        )
    if any(it.boots > 1 for it in configs):
        yield f"The rounds were spread over {span(it.boots for it in configs)} boots."
    pinned = [it.machines[name].pinned for it in found for name in it.cells]
    if any(pinned):
        where = "" if all(pinned) else f", on {sum(map(bool, pinned))} of {len(pinned)} systems"
        yield f"Work of one thread was pinned to one core{where}."
    if seeds := listed(dict.fromkeys(str(it.seed) for it in configs if it.seed is not None)):
        yield f"Keys and order came from seed {seeds}."


def _imports(found: Sequence[Findings]) -> Iterator[str]:
    if any(it.targets[name].kind == "imported" for it in found for name in it.cells):
        yield (
            "Imported figures were measured by other means. They are compared without pairing, "
            "and rsalab did not check their results."
        )


def _statistics(found: Sequence[Findings], pooled: bool) -> Iterator[str]:
    yield (
        "The round is the unit of replication. A throughput is the geometric mean over rounds, "
        f"trimmed by 20% at each end from 10 rounds on, with a {LEVEL} interval from Student’s t."
    )
    if any(cell.operation == "keygen" for it in found for _, cell in it.throughput):
        yield "For key generation it is keys over total time."
    same = band(min(it.manifest.same_within for it in found))
    yield (
        "A ratio uses the rounds that both sides have. The intervals of a run’s ratios between "
        f"systems hold together with {VERDICT_LEVEL} confidence (Bonferroni), and so do those of "
        f"its speed-ups. A ratio is “same” if its interval lies within {same} of 1, else “faster” "
        "or “slower” if it excludes 1, and otherwise “inconclusive”."
    )
    if pooled:
        yield (
            "A pooled figure is the geometric mean over machines, each of which counts once. "
            "Where all runs are from one machine, the run is the unit."
        )
    yield "Figures show only the digits that their intervals support."


def _limits(runs: Mapping[str, Findings]) -> Iterator[str]:
    said = [(label, text) for label, it in runs.items() for text in _limits_of(it)]
    for text, own in grouped(said, lambda it: it[1]).items():
        whose = "" if len(own) == len(runs) else f"{listed(label for label, _ in own)}: "
        yield whose + text


def _limits_of(found: Findings) -> Iterator[str]:
    for notice in notices(found):
        yield f"{notice.title} {abridged(notice.text)}"
    baseline = system_name(found.manifest, found.baseline)
    for name in found.cells:
        if apart := differences(found.machines[name], found.machines[found.baseline], CONFOUNDERS):
            facts = listed((abridged(it.title, 40) for it in apart), _MOST_LISTED)
            yield f"{system_name(found.manifest, name)} and {baseline} also differ in {facts}."
    for warning in found.warnings:
        where = f" for {system_name(found.manifest, warning.target)}" if warning.target else ""
        yield f"A check warned{where}: {abridged(warning.message)}"
