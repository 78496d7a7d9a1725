"""From run folders on disk to a report or a table."""

import webbrowser
from collections.abc import Sequence
from pathlib import Path

from rsalab.cli.repeating import source_for_page
from rsalab.console import note
from rsalab.errors import InputError
from rsalab_analysis.files import write_atomically
from rsalab_analysis.reproduction.folder import is_reproduction
from rsalab_analysis.runs.copies import identity_of
from rsalab_analysis.runs.folder import MANIFEST, REPORT, SAMPLES
from rsalab_analysis.runs.loading import copies_among, find_runs, load_runs
from rsalab_analysis.runs.run import Run
from rsalab_reports.recognition import HEAD_BYTES, kind_of_output

_NEEDS = {
    "comparisons": "a run that has two targets with a cell in common",
    "pooled": "two runs that compare the same two systems",
    **dict.fromkeys(("claims", "pooled-claims"), "a run of a study, or one that can test a claim"),
}


def write_report(paths: Sequence[Path], out: Path | None) -> Path:
    # Imported here, since an export needs none of their libraries.
    from rsalab_reports.page import render_report
    from rsalab_reports.page.reproduction import account_of

    loaded = _distinct_runs(paths)
    out = out or _default_report_path(paths)
    out = out / REPORT if out.is_dir() else out
    source = source_for_page(loaded[0][0])
    if len(paths) == 1 and is_reproduction(paths[0]):
        write_output(out, account_of(paths[0]).page())
    else:
        write_output(out, render_report(*_labelled(loaded), source=source))
    return out


def labelled_runs(paths: Sequence[Path]) -> tuple[list[Run], list[str]]:
    return _labelled(_distinct_runs(paths))


def _labelled(loaded: Sequence[tuple[Path, Run]]) -> tuple[list[Run], list[str]]:
    names = [run.manifest.name for _, run in loaded]
    labels = names if len(set(names)) == len(names) else [_label(path) for path, _ in loaded]
    return [run for _, run in loaded], labels


def _label(path: Path) -> str:
    """A bundle is often named for the student who handed it in."""
    return path.resolve().stem if path.is_file() else path.resolve().name


def open_in_browser(page: Path) -> None:
    if not webbrowser.open(page.resolve().as_uri()):
        note("No browser was found to open the report.")


def exported_text(paths: Sequence[Path], table: str, format: str) -> str:
    from rsalab_analysis.statistics import hole_table
    from rsalab_reports.export import export_frame, frame_text

    loaded = _distinct_runs(paths)
    for path, run in loaded:
        for notice in run.manifest.notices:
            note(f"{path}: {notice}")
        if holes := len(hole_table(run)):
            note(f"{path} is a partial run. Cells that lack rounds: {holes}.")
        if void := sum(exclusion.status == "void" for exclusion in run.manifest.exclusions):
            note(f"{path} has void cells, which have no figures: {void}.")
    frame = export_frame([run for _, run in loaded], table)
    if frame.empty:
        note(f"The {table} table is empty: it needs {_NEEDS.get(table, 'a run that has samples')}.")
    return frame_text(frame, format)


def write_output(path: Path, text: str) -> None:
    """Replaces only an earlier output of the same kind."""
    _check_output(path, text)
    if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
        path.write_bytes(text.encode())
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path.resolve(), text)


def _distinct_runs(paths: Sequence[Path]) -> list[tuple[Path, Run]]:
    """A copy of a run, such as its bundle, is no more evidence than the run alone."""
    loaded = dict(load_runs(paths))
    for stray in find_runs(paths).strays:
        if stray.is_file() or (stray / SAMPLES).exists():
            note(f"{stray} is left out: it is neither a whole bundle nor a run with a {MANIFEST}.")
    copies = copies_among(list(loaded), [identity_of(run) for run in loaded.values()])
    for path, original in copies.items():
        note(f"{path} is a copy of {original} or of a part of it, and is left out.")
    return [(path, run) for path, run in loaded.items() if path not in copies]


def _default_report_path(paths: Sequence[Path]) -> Path:
    if len(paths) > 1:
        if Path(MANIFEST).exists():
            raise InputError(
                "This would replace the report of the run here. Name a file with --out."
            )
        return Path(REPORT)
    if paths[0].name in (MANIFEST, SAMPLES, REPORT):
        return paths[0].with_name(REPORT)
    return paths[0] / REPORT if paths[0].is_dir() else paths[0].with_suffix(".html")


def _check_output(path: Path, text: str) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give --out the name of a file.")
    real = path.resolve()
    if real.name.lower() in (MANIFEST, SAMPLES) and (real.parent / MANIFEST).exists():
        raise InputError(f"{path} holds a run's measurements. Give --out another name.")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(HEAD_BYTES).decode("utf-8-sig", errors="replace")
        kind = kind_of_output(text[:HEAD_BYTES])
        if start.strip() and (kind is None or kind_of_output(start) != kind):
            raise InputError(
                f"{path} exists, and is not an earlier {kind or 'output'} of rsalab. "
                "Remove it, or give --out another name."
            )
