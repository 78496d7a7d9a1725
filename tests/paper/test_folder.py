"""That writing a paper loses nothing of its author's, and costs other commands nothing."""

import json
import shutil
import subprocess
import sys

import pytest

from rsalab_analysis.errors import InputError
from rsalab_reports.paper.folder import RECORD, write_folder
from support import ROOT

FILES = {"main.tex": b"main\n", "tables/old.tex": b"old\n", "tables/edited.tex": b"table\n"}


def contents(folder):
    files = (it for it in folder.rglob("*") if it.is_file() and it.name != RECORD)
    return {it.relative_to(folder).as_posix(): it.read_bytes() for it in files}


def test_its_own_files_are_replaced_or_removed_and_others_stay(tmp_path):
    out = shutil.copytree(ROOT / "tests/samples/paper-1", tmp_path / "paper")
    assert contents(out) == FILES
    (out / "main.tex").write_bytes(b"main\r\n")  # as git checks it out on Windows
    mine = {"tables/edited.tex": b"mine\n", "tables/copy.tex": b"old\n"}
    for name, data in mine.items():
        (out / name).write_bytes(data)
    write_folder(out, {"main.tex": b"new\n"})
    assert contents(out) == {"main.tex": b"new\n", **mine}


@pytest.mark.parametrize("written_before", [False, True])
def test_nothing_is_written_if_it_would_replace_the_authors_work(written_before, tmp_path):
    if written_before:
        write_folder(tmp_path, FILES)
    (tmp_path / "main.tex").write_text("my thesis")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"edited since: main\.tex\. Move"):
        write_folder(tmp_path, dict.fromkeys(FILES, b"new"))
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "record", ["{", {"format": 2, "files": []}, {"format": 1, "files": [["../a.tex", ""]]}]
)
def test_a_record_that_cannot_be_trusted_is_refused(record, tmp_path):
    (tmp_path / RECORD).write_text(json.dumps(record))
    with pytest.raises(InputError, match="damaged"):
        write_folder(tmp_path, FILES)


def test_a_file_in_the_place_of_a_folder_is_refused(tmp_path):
    (tmp_path / "tables").touch()
    for out in tmp_path, tmp_path / "tables":
        with pytest.raises(InputError, match="tables is a file"):
            write_folder(out, FILES)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_a_real_bundle_gets_its_figures_under_a_limit_on_address_space(tmp_path):
    bundle = ROOT / "tests/samples/bundle-of-format-2.zip"
    command = [sys.executable, "-m", "rsalab", "paper", bundle, "--out", tmp_path]
    subprocess.run(["sh", "-c", 'ulimit -v 1000000 && exec "$@"', "sh", *command], check=True)
    assert (tmp_path / "figures/throughput-sign.pdf").read_bytes().startswith(b"%PDF")


def test_no_other_command_loads_the_libraries_of_a_paper():
    code = (
        "import sys, rsalab.cli.paper, rsalab.cli.outputs, rsalab_reports.page; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pandas" in loaded and not {"reportlab", "PIL", "anyascii"} & set(loaded)
