"""Gives the runs of `openssl speed` their cells, and counts each figure once."""

import re
from collections.abc import Iterator, Mapping, Sequence

from rsalab_analysis.errors import InputError
from rsalab_analysis.importing.figures import Figure, finest, rounding_notes
from rsalab_analysis.importing.openssl_speed import OPENSSL_SPEED, openssl_facts
from rsalab_analysis.importing.reading import MAX_PROCESSES, Reading, Timing
from rsalab_analysis.importing.request import Group
from rsalab_analysis.importing.speed_commands import is_whole, offloading_options
from rsalab_analysis.importing.speed_runs import Measure, SpeedRun
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import EngineRecord, Fact

_SYSTEM_SIGNS = {
    "windows": r"^platform: (VC-|mingw)|^compiler: \"?cl(\.exe)?\"? ",
    "linux": r"^platform: (linux|debian)",
    "macos": r"^platform: darwin",
}
_OTHER_SPEED = EngineRecord(program=OPENSSL_SPEED.program, timer="own clock")
_ARCHITECTURE_SIGNS = {"x86_64": "OPENSSL_ia32cap", "aarch64": "OPENSSL_armcap"}


def speed_readings(runs: Sequence[SpeedRun], group: Group) -> list[tuple[SpeedRun, Reading]]:
    waiting = [run for run in runs if run.summary and not run.loops]
    kept = [run for run in runs if run.summary or not _join_summary(run, waiting)]
    return [(run, _reading(run, group)) for run in kept]


def is_progress_of(progress: SpeedRun, run: SpeedRun) -> bool:
    """Whether one is the standard error of a run, and the other its standard output."""
    if progress.summary or not progress.loops or run.loops or not run.summary:
        return False
    if progress.overlapping or run.children:
        return progress.overlapping and run.children > 0
    shared = _in_both(progress, run) or progress.loops.keys() & run.summary.keys()
    return bool(shared) and all(progress.loops[m].agrees_with(run.summary[m]) for m in shared)


def _in_both(progress: SpeedRun, run: SpeedRun) -> set[Measure]:
    """Without keygen, which is timed twice: a paste may have kept either."""
    return {at for at in progress.loops.keys() & run.summary.keys() if at[1] != "keygen"}


def _join_summary(progress: SpeedRun, waiting: list[SpeedRun]) -> bool:
    run = next((run for run in waiting if is_progress_of(progress, run)), None)
    if run is None:
        return False
    if not run.children:  # the progress of several runs of -multi cannot be told apart
        waiting.remove(run)
        run.loops = progress.loops
    run.clock = run.clock or progress.clock
    run.engine = run.engine or progress.engine
    run.commands = run.commands or progress.commands
    return True


def _reading(run: SpeedRun, group: Group) -> Reading:
    notes = [f"openssl could not {op} at {bits} bits." for bits, op in sorted(run.failed)]
    notes += run.notes
    if run.keygen_rows:
        notes.append("Of the KEM and signature tables, only the first keygen figure is read.")
    primes = _setting(run, "primes", group.primes, "--primes")
    processes = run.children or _setting(run, "multi", group.processes, "--processes")
    unsaid = {"two primes (--primes)": primes, "one process (--processes)": processes}
    if assumed := [name for name, value in unsaid.items() if value is None]:
        notes.append(f"openssl speed does not print its options; assumed {' and '.join(assumed)}.")
    primes, processes = primes or 2, processes or 1

    header = "\n".join(run.header.values())
    facts = openssl_facts(header)
    libressl = re.search(r"^LibreSSL (\S+)", header, re.MULTILINE)
    library = "libressl" if libressl else "openssl"
    version = libressl[1] if libressl else facts.get("openssl_version")
    clock = _clock(run, processes)
    if clock != "elapsed":
        notes.append(
            f"Rates are {'' if clock else 'probably '}per second of CPU time, as they are without "
            "-elapsed, which flatters a busy machine. rsalab measures elapsed time."
        )
    notes += _build_notes(facts)
    offloading = _offloading(run, facts, notes)
    figures = _figures(run, processes)
    notes += rounding_notes(figures.values())

    # -multi adds up separate processes, which is not what `threads` means for other engines.
    engine = f"{library}-multi" if processes > 1 else library
    variant = "crt" if primes <= 2 else f"multiprime-{primes}"
    return Reading(
        place=run.place,
        timings={
            # -primes does not reach the tables that time keygen.
            Cell("crt" if op == "keygen" else variant, engine, processes, bits, op): [
                _timing(figure, run.loops.get((bits, op)) if processes == 1 else None)
            ]
            for (bits, op), figure in figures.items()
        },
        line=run.line,
        setup=offloading,
        engines={engine: OPENSSL_SPEED if engine == "openssl" else _OTHER_SPEED},
        system=_system(header),
        tools={library: str(version)} if version else {},
        facts=facts | ({"openssl_clock": clock} if clock else {}),
        notes=notes,
    )


def _build_notes(facts: Mapping[str, Fact]) -> Iterator[str]:
    if facts.get("openssl_assembly") is False:
        yield (
            "Its flags show no bignum assembly. An OpenSSL built without its assembly is much "
            "slower."
        )
    if str(facts.get("openssl_options")).endswith(",32)"):
        yield "This build has 32-bit words. One with 64-bit words is much faster on the same CPU."


def _offloading(run: SpeedRun, facts: dict[str, Fact], notes: list[str]) -> dict[str, str]:
    """Adds what shows that other code than OpenSSL's did the work, and gives what is known."""
    whole = {offloading_options(command) for command in run.commands if is_whole(command)}
    if len(whole) > 1:
        raise InputError(
            f"{run.place}: the commands above this run differ in `{max(whole)}`, and the text does "
            "not show which it came from. Put each run's own command above it."
        )
    options = min(whole) if whole else offloading_options(" ".join(run.commands))
    earlier = "" if run.commands else offloading_options(" ".join(run.earlier_commands))
    named = re.search(r"-engine (\S+)", options)
    engine = run.engine or (named[1] if named else None)
    known = {"the command's options": options or "none"} if whole or options else {}
    if engine:
        facts["openssl_engine"] = known["OpenSSL's engine"] = engine
    elif whole or (run.loops and not earlier):  # the banner goes where the progress goes
        known["OpenSSL's engine"] = "none"
    if options:
        facts["openssl_option"] = options
    if options or engine:
        how = f"`{options}`" if options else f"the engine `{engine}`"
        notes.append(f"It ran with {how}, so the work may not be OpenSSL's own.")
    elif earlier:
        notes.append(f"An earlier command has `{earlier}`, and this run may have had it too.")
    return known


def _figures(run: SpeedRun, processes: int) -> dict[Measure, Figure]:
    if processes > 1 and not run.summary:
        raise InputError(
            f"{run.place}: this run used -multi, and its summary is missing. "
            "Add its standard output, under the same NAME=."
        )
    if run.overlapping and processes == 1:
        raise InputError(
            f"{run.place}: loops ran side by side, as with -multi, but not how many. Add the run's "
            "standard output under the same NAME=, or give the number with --processes."
        )
    loops = run.loops if processes == 1 else {}
    figures = loops | run.summary
    for measure in _in_both(run, run) if loops else ():
        if not loops[measure].agrees_with(run.summary[measure]):
            raise InputError(
                f"{run.place}: the progress lines and the table differ on {measure[1]} at "
                f"{measure[0]} bits. If they are from two runs, put each in a file of its own."
            )
        figures[measure] = finest([run.summary[measure], loops[measure]])
    return figures


def _timing(figure: Figure, progress: Figure | None) -> Timing:
    count = progress.loop.count if progress and progress.loop else 1
    return Timing(count, count / figure.rate)


def _setting(run: SpeedRun, flag: str, given: int | None, option: str) -> int | None:
    """From the run's own command, else from the user. 0 is openssl's default; None is unsaid."""

    def values(commands: list[str]) -> set[str]:
        found = (re.search(rf"-{flag}[ =]+(\S+)", command) for command in commands)
        return {value[1] if value else "" for value in found}

    own = values(run.commands)
    only = min(own) if len(own) == 1 else None
    if only and re.fullmatch(r"[0-9]{1,4}", only) and int(only) <= MAX_PROCESSES:
        return int(only)
    if only == "" and _has_whole_command(run):
        return 0
    if given is None and (own or values(run.earlier_commands)) - {""}:
        raise InputError(
            f"{run.place}: the text has `-{flag}` before this run, but does not show what this "
            f"run used. Give {option} for such runs, or put each run's own command above it."
        )
    return given


def _has_whole_command(run: SpeedRun) -> bool:
    return any(map(is_whole, run.commands))


def _clock(run: SpeedRun, processes: int) -> str | None:
    if run.clock == "elapsed" or processes > 1 or any("-elapsed" in text for text in run.commands):
        return "elapsed"
    # With -elapsed, progress in words would have begun by saying so.
    return "cpu" if run.clock or _has_whole_command(run) else None


def _system(header: str) -> dict[str, str]:
    system = {}
    for name, sign in _SYSTEM_SIGNS.items():
        if re.search(sign, header, re.MULTILINE):
            system["os"] = name
    for name, sign in _ARCHITECTURE_SIGNS.items():
        if sign in header and "bn(64,64)" in header:
            system["arch"] = name
    return system
