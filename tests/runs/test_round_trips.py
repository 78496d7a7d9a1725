"""Runs and bundles as they come back from git, a file manager or a colleague."""

import shutil
import zipfile
from pathlib import Path

import pytest

from rsalab.errors import InputError
from rsalab_analysis.runs.bundle.reading import read_bundle
from rsalab_analysis.runs.folder import refuse_used_folder
from rsalab_analysis.runs.loading import load_run
from rsalab_analysis.runs.sample_log import SampleLog
from running import measure
from support import ROOT

OLD_RUN = ROOT / "tests/samples/run-format-1"


def with_crlf(folder):
    for path in Path(folder).rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    return folder


@pytest.fixture
def unpacked(cases):
    shutil.unpack_archive("finder.zip")
    return Path("b")


def test_a_bundle_that_a_mac_packed_again_is_read(cases, call):
    assert call("report", "finder.zip").stdout == "finder.html\n"
    bundle = read_bundle(Path("finder.zip"))
    lines = zipfile.Path("finder.zip", "b/samples.jsonl").read_bytes().splitlines()
    assert (len(bundle.samples), len(bundle.keys)) == (len(lines), 2)


def test_an_unpacked_bundle_is_that_bundle_even_with_a_report_and_crlf(unpacked, call):
    call("report", unpacked)
    packed_again = Path(shutil.make_archive("again", "zip", base_dir=with_crlf(unpacked)))
    assert read_bundle(unpacked) == read_bundle(packed_again) == read_bundle(Path("finder.zip"))


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("samples.jsonl", b'"round":1,', b'"round":2,', "does not match its hash"),
        ("bundle.json", b"keys/crt", b"../crt", "which no bundle does"),
    ],
)
def test_an_unpacked_bundle_is_checked_like_a_packed_one(unpacked, name, old, new, cause):
    (unpacked / name).write_bytes((unpacked / name).read_bytes().replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_bundle(unpacked)


def test_keys_with_crlf_give_the_same_bundle(cases, call):
    call("bundle", OLD_RUN, "--out", "clean.zip")
    call("bundle", with_crlf(shutil.copytree(OLD_RUN, "run")), "--out", "crlf.zip")
    assert Path("crlf.zip").read_bytes() == Path("clean.zip").read_bytes()


def test_a_folder_of_bundles_is_a_folder_of_runs(cases, call):
    call("bundle", OLD_RUN, "--out", "inbox/theirs.ZIP")
    shutil.copy("finder.zip", "inbox")
    Path("inbox/cut.zip").write_bytes(Path("finder.zip").read_bytes()[:5000])
    Path("inbox/._finder.zip").write_bytes(b"\0")
    done = call("report", "inbox")
    assert "2 runs" in Path("inbox/report.html").read_text(encoding="utf-8")
    assert (len(done.stderr.splitlines()), "cut.zip is left out" in done.stderr) == (1, True)
    call("history", "inbox", "--out", "site")
    assert len(list(Path("site/nights").iterdir())) == 2


def test_a_folder_that_a_file_manager_has_seen_is_still_empty(tmp_path):
    for name in (".DS_Store", "._.DS_Store", "Thumbs.db", "desktop.ini"):
        (tmp_path / name).write_text("x")
    refuse_used_folder(tmp_path)
    (tmp_path / ".notes").write_text("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        refuse_used_folder(tmp_path)


def test_a_run_with_crlf_resumes_and_its_unpacked_bundle_reproduces(tmp_path, call):
    run = measure(tmp_path)
    whole = len(load_run(run).samples)
    lines = (run / "samples.jsonl").read_bytes().splitlines(keepends=True)
    (run / "samples.jsonl").write_bytes(b"".join(lines[:-1]))
    assert call("resume", with_crlf(run)).exit_code == 0
    assert len(load_run(run).samples) == whole
    call("bundle", run, "--out", tmp_path / "run.zip")
    shutil.unpack_archive(tmp_path / "run.zip", tmp_path / "unpacked")
    (tmp_path / "again").mkdir()
    (tmp_path / "again/.DS_Store").touch()
    done = call("reproduce", tmp_path / "unpacked", "--out", tmp_path / "again")
    assert (done.exit_code, "Checksums are identical" in done.stdout) == (0, True)


def test_samples_with_cr_alone_are_read_and_survive_a_resume(tmp_path):
    samples = shutil.copytree(OLD_RUN, tmp_path / "run") / "samples.jsonl"
    samples.write_bytes(samples.read_bytes().replace(b"\n", b"\r"))
    assert len(load_run(samples).samples) == 18
    SampleLog(samples).close()
    assert samples.read_bytes() == (OLD_RUN / "samples.jsonl").read_bytes()
