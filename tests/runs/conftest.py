import shutil

import pytest
from click.testing import CliRunner

from rsalab.cli import main
from support import ROOT


@pytest.fixture
def cases(tmp_path, monkeypatch):
    """A copy of the sample runs, as the current folder."""
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/samples/cases", tmp_path / "cases"))
    return tmp_path / "cases"


@pytest.fixture
def call():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
