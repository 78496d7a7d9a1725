"""Files that rsalab wrote are read with no guessing, and found in one way."""

import shutil
from pathlib import Path

import pytest

from rsalab_analysis.errors import InputError
from rsalab_analysis.runs.loading import find_runs, load_run, load_runs

STORED = Path(__file__).parents[1] / "samples" / "run-format-1"


@pytest.mark.parametrize("damage", [b"\0x", b"x\0", b"\0\0\0{", b"\xe9\x81", b"\xef\xbb"])
@pytest.mark.parametrize("at", [0, 3])
def test_a_damaged_line_does_not_change_how_the_others_are_decoded(tmp_path, damage, at):
    run = shutil.copytree(STORED, tmp_path / "run")
    lines = (run / "samples.jsonl").read_bytes().splitlines()
    lines = [line[:-1] + ',"error":"µ é"}'.encode() for line in lines]
    (run / "samples.jsonl").write_bytes(b"\n".join([*lines[:at], damage, *lines[at:], b""]))
    loaded = load_run(run)
    assert list(loaded.samples.error) == ["µ é"] * len(lines)
    assert f"left out: {at + 1}." in loaded.manifest.notices[-1]


def test_runs_are_found_once_and_other_folders_are_set_apart(tmp_path):
    for name in ("b", "a", ".Trash"):
        shutil.copytree(STORED, tmp_path / name)
    (tmp_path / "site").mkdir()
    (tmp_path / "notes.txt").touch()
    runs = [tmp_path / "b", tmp_path / "a"]
    assert find_runs([tmp_path / "b", tmp_path]) == (runs, [tmp_path / "site"])
    assert [path for path, _ in load_runs([tmp_path / "b", tmp_path])] == runs
    with pytest.raises(InputError, match="site is not a run"):
        load_runs([tmp_path / "a", tmp_path / "site"])
