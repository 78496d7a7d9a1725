"""What the release stored still opens, whole: runs, histories, bundles and keys."""

import csv
import io
import json
import shutil
import zipfile
from fnmatch import fnmatch

import pytest

import rsalab
import support
from release.recorded import RELEASE, SAMPLES, SURFACE, assert_begins_with, json_lines, kept_of
from release.surface import call, header, output
from rsalab.measuring.repeat import config_for
from rsalab_analysis.runs.bundle.reading import read_bundle
from rsalab_analysis.runs.loading import load_run
from rsalab_reports.page import render_report

STORED = [
    "run-format-1",
    "bundle-format-1.zip",
    *(f"release-0.1.0/{name}" for name in ("engines", "engines.zip", "unfinished", "imported")),
    *(f"release-0.1.0/history/{night}" for night in ("first", "second", "third")),
]


def raw(path, name):
    return ((zipfile.Path(path) if path.is_file() else path) / name).read_bytes()


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def known_values(row):
    return {name: value for name, value in row.items() if value is not None and value == value}


def stored_samples(path):
    """As the lines have them, under the names of the exported columns."""
    names = {"peak_rss": "peak_rss_bytes"}
    return [
        {names.get(name, name): value for name, value in line.items() if name != "format"}
        for line in json_lines(raw(path, "samples.jsonl"))
    ]


def opened_samples(path):
    """The released columns that come from the lines, where they have a value."""
    derived = ["os", "void", "target_label", "run"]
    frame = rsalab.load_run(path).samples[SURFACE["tables"]["samples"]].drop(columns=derived)
    return [known_values(row) for row in frame.to_dict("records")]


@pytest.mark.parametrize("name", STORED)
def test_every_value_of_every_sample_is_intact(name):
    assert opened_samples(SAMPLES / name) == stored_samples(SAMPLES / name) != []


@pytest.mark.parametrize("name", STORED)
def test_every_field_of_the_manifest_is_intact(name):
    then = json.loads(raw(SAMPLES / name, "manifest.json"))
    assert then.pop("format") == 1
    assert kept_of(rsalab.load_run(SAMPLES / name).manifest, then) == then


def test_exported_samples_are_the_release_s_letter_for_letter():
    then = list(csv.reader(io.StringIO((RELEASE / "samples.csv").read_text(encoding="utf-8-sig"))))
    now = csv.reader(io.StringIO(output("export", RELEASE / "engines", "--table", "samples")))
    assert [row[: len(then[0])] for row in now] == then


@pytest.mark.parametrize("name", ["engines", "unfinished", "imported"])
def test_each_measured_series_has_a_figure_and_reading_rewrites_nothing(name, tmp_path):
    run = shutil.copytree(RELEASE / name, tmp_path / name)
    before = files_of(run)
    series = ["target", "variant", "engine", "threads", "bits", "operation"]
    measured = {tuple(sample[part] for part in series) for sample in stored_samples(run)}
    figures = rsalab.load_run(run).throughput.query("ops_per_s > 0")
    assert set(figures[series].itertuples(index=False, name=None)) == measured
    output("report", run, "--out", tmp_path / "report.html")
    assert name in (tmp_path / "report.html").read_text(encoding="utf-8")
    output("bundle", run, "--out", tmp_path / "again.zip")
    assert opened_samples(tmp_path / "again.zip") == stored_samples(run)
    assert files_of(run) == before


def test_resuming_an_unfinished_run_loses_nothing(tmp_path):
    """The release's own rule: a run is finished only by the source of rsabench that began it."""
    run = shutil.copytree(RELEASE / "unfinished", tmp_path / "run")
    before, taken = files_of(run), stored_samples(run)
    done = call("resume", run)
    if done.exit_code == 0:
        assert rsalab.load_run(run).manifest["finished"]
    else:
        assert done.exit_code == 2 and "Use rsalab 43785bd" in done.stderr
        assert files_of(run) == before
    assert opened_samples(run)[: len(taken)] == taken


def test_a_history_rebuilds_the_release_s_site_with_every_night(tmp_path):
    then, site = SURFACE["site"], tmp_path / "site"
    site.mkdir()
    (site / "index.html").write_text(then["start of index.html"], encoding="utf-8")
    done = call("history", RELEASE / "history", "--out", site)
    assert (done.exit_code, done.stdout) == (0, f"{site / 'index.html'}\n")
    assert "Left out" not in done.stderr
    for name in then["files"]:
        assert list(site.glob("machine-*.html" if fnmatch(name, "machine-*") else name))
    trends = (site / "trends.csv").read_text(encoding="utf-8-sig")
    assert_begins_with(header(trends), then["trends.csv"])
    ours = [row for row in csv.DictReader(io.StringIO(trends)) if row["engine"] == "mont"]
    assert len({row["started"] for row in ours}) == 3
    assert len({row["machine"] for row in ours}) == 1
    assert all(float(row["ratio"]) > 0 and row["yardstick"] for row in ours)


def test_the_release_s_bundle_reproduces_with_equal_checksums(tmp_path):
    done = call("reproduce", RELEASE / "engines.zip", "--out", tmp_path)
    assert done.exit_code == 0, done.output
    assert opened_samples(tmp_path / "original") == stored_samples(RELEASE / "engines.zip")
    then, now = (load_run(tmp_path / part).manifest for part in ("original", "reproduction"))
    assert now.finished and now.cells == then.cells
    assert kept_of(now.key_hashes, then.key_hashes) == then.key_hashes != {}

    def checksums(manifest):
        checked = (each for each in manifest.calibrations if each.cell.engine != "openssl")
        return {(each.cell, each.check_count, each.checksum) for each in checked}

    assert checksums(now) == checksums(then) and len(checksums(then)) == 4


def test_each_stored_sample_s_work_gives_its_checksum_again(rsabench):
    """Not `keygen`, whose seed in each round is the runner's: the reproduction covers that."""
    run = RELEASE / "engines"
    taken = [s for s in stored_samples(run) if "checksum" in s and s["operation"] != "keygen"]
    assert len(taken) == 12
    for sample in taken:
        names = ("variant", "bits", "engine", "threads", "count")
        work = [word for name in names for word in (f"--{name}", sample[name])]
        key = run / "keys" / f"{sample['variant']}-{sample['bits']}.key"
        done = rsabench("run", *work, "--op", sample["operation"], "--key", key)
        assert json.loads(done.stdout)["checksum"] == sample["checksum"]


@pytest.mark.parametrize("name", ["run-format-1", "bundle-format-1.zip"])
def test_a_stored_run_opens_whole(name):
    results = rsalab.load_run(SAMPLES / name)
    assert list(results.manifest["targets"]) == ["here", "wine"]
    assert (len(results.samples), results.manifest["notices"]) == (18, [])
    first = results.samples.iloc[0]
    assert list(first[["count", "total_seconds", "checksum"]]) == [
        2299,
        0.1733953,
        "4aa5fd8b45675ab3",
    ]
    assert list(results.throughput["samples"]) == [3] * 6
    assert "Wine, not Windows" in render_report([load_run(SAMPLES / name)])


def test_a_stored_bundle_still_describes_work_and_its_keys_give_its_checksums(rsabench, tmp_path):
    path = SAMPLES / "bundle-format-1.zip"
    bundle = read_bundle(path)
    assert config_for(bundle, path, None).matrix[0].bits == [512]
    (tmp_path / "key").write_bytes(bundle.keys["crt-512.key"])
    for each in bundle.manifest.calibrations[:3]:
        key = [] if each.cell.operation == "keygen" else ["--key", tmp_path / "key"]
        work = ["--variant", "crt", "--bits", 512, "--op", each.cell.operation, "--seed", 1]
        assert each.checksum in rsabench("run", *work, "--count", each.check_count, *key).stdout


def test_a_stored_run_is_a_history(tmp_path):
    done = support.rsalab("history", SAMPLES / "run-format-1", "--out", tmp_path / "site")
    assert done.returncode == 0 and (tmp_path / "site" / "index.html").exists()
