"""Reading run folders into a history, and writing its site."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from rsalab_analysis.errors import InputError
from rsalab_analysis.files import write_atomically
from rsalab_analysis.regressions.last_night import ONE_NIGHT, Standing, standing_of
from rsalab_analysis.regressions.nights import Night, night_of
from rsalab_analysis.regressions.thinned import is_thinned, load_run_or_night
from rsalab_analysis.regressions.trends import History, Track, Unread, build_history
from rsalab_analysis.runs.copies import identity_of
from rsalab_analysis.runs.folder import REPORT
from rsalab_analysis.runs.loading import copies_among, find_runs, load_run
from rsalab_reports.page import Panel, render_report
from rsalab_reports.site import pages as site

MAX_RUNS = 20_000  # over ten years of five runners
_HEAD_BYTES = 512  # of a page; its generator is named within them


def build_site(paths: Sequence[Path], out: Path) -> Standing:
    _refuse_foreign_folder(out)
    history, folders = read_history(paths, out)
    (out / "nights").mkdir(parents=True, exist_ok=True)
    merged, standing = _merged_report(history, folders), standing_of(history)
    for name, text in site.site_files(standing, bool(merged)):
        write_atomically(out / name, text.encode(errors="replace"))
    if merged:
        write_atomically(out / site.MERGED_REPORT, merged)
    else:
        (out / site.MERGED_REPORT).unlink(missing_ok=True)
    _publish_nights(history, folders, out)
    return standing


def read_history(paths: Sequence[Path], out: Path) -> tuple[History, dict[Night, Path]]:
    """One bad folder must not stop a nightly job for ever, so it is named and left out."""
    thinned = [path for path in paths if is_thinned(path)]
    found = find_runs([path for path in paths if path not in thinned])
    named = {path.resolve(): path for path in (*found.runs, *thinned, *found.strays)}
    candidates = [path for real, path in named.items() if real != out.resolve()]
    if len(candidates) > MAX_RUNS:
        raise InputError(
            f"{len(candidates):,} runs are over the limit of {MAX_RUNS:,}. Move old ones away."
        )
    nights: dict[Path, Night] = {}
    identities, unread = {}, []
    for path in candidates:
        try:
            run = load_run_or_night(path)
        except InputError as error:
            # The site is published, so it names the folder and not the way to it.
            unread.append(Unread(_printable(path.name), _without_parent(str(error), path)))
            continue
        if isinstance(run, Night):
            nights[path] = run
        else:
            nights[path], identities[path] = night_of(run), identity_of(run)
    copies = copies_among(list(identities), list(identities.values()))
    first = {nights[path].name: path for path in identities if path not in copies}
    for path in (path for path in nights if path not in identities):
        if first.setdefault(nights[path].name, path) != path:
            copies[path] = first[nights[path].name]
    for path, original in copies.items():
        unread.append(Unread(_printable(path.name), _printable(f"A copy of {original.name}.")))
    folders = {night: path for path, night in nights.items() if path not in copies}
    if not folders:
        reasons = "".join(f"\n  {folder.name}: {folder.reason}" for folder in unread[:10])
        raise InputError(
            f"There is no readable run in {', '.join(map(str, paths))}. Name folders that "
            f"`rsalab run` wrote, or a folder of them.{reasons}"
        )
    return build_history(folders, unread), folders


def _without_parent(message: str, path: Path) -> str:
    return _printable(message.replace(str(path), path.name) if path.name else message)


def _printable(text: str) -> str:
    """A folder's name need not be valid in any encoding."""
    return text.encode(errors="replace").decode()


def _refuse_foreign_folder(out: Path) -> None:
    index = out / site.INDEX
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    if index.exists():
        with index.open("rb") as file:
            ours = site.GENERATOR.encode() in file.read(_HEAD_BYTES)
    else:
        names = [site.SUMMARY, site.SUMMARY_JSON, site.MERGED_REPORT, site.TRENDS]
        names += ["machine-*.html", "nights/*.html"]
        ours = not any(any(out.glob(name)) for name in names)
    if not ours:
        raise InputError(
            f"{out} holds files that `rsalab history` did not write, and would overwrite. "
            "Choose another folder with --out."
        )


def _publish_nights(history: History, folders: dict[Night, Path], out: Path) -> None:
    tracks: dict[Night, list[Track]] = defaultdict(list)
    for track in history.tracks:
        for night in track.nights:
            tracks[night].append(track)
    padded = [None, *history.nights, None]
    for earlier, night, later in zip(padded, history.nights, padded[2:], strict=False):
        report = folders[night] / REPORT
        # A link in someone else's run could name any file of this machine, which we would publish.
        if report.is_file() and not report.is_symlink():
            page = report.read_bytes()
        else:
            page = site.night_page(night).encode(errors="replace")
        (out / night.page).write_bytes(site.with_way_back(page, tracks[night], earlier, later))


def _merged_report(history: History, folders: dict[Night, Path]) -> str | None:
    """One report of the latest night, where several runners each made a run."""
    since = history.nights[-1].started - ONE_NIGHT
    latest = {
        str(next(visit.setting for visit in night.visits if visit.results)): night
        for night in history.nights
        if night.started >= since and not is_thinned(folders[night])
        if any(visit.results for visit in night.visits)
    }
    if len(latest) < 2:
        return None
    warning = Panel(
        "The hardware differs",
        [
            f"These runs were measured apart: {'; '.join(latest)}. "
            "Even the same model of CPU has other neighbours on another runner.",
            "So a difference between the runs is not a difference between operating systems. "
            "To compare systems, measure them as targets of one run on one host.",
        ],
    )
    runs = [load_run(folders[night]) for night in latest.values()]
    return render_report(runs, list(latest), [warning])
