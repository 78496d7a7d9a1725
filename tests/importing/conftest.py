from pathlib import Path

import pytest

from rsalab_analysis.importing.importer import read_targets
from rsalab_analysis.importing.request import Request


@pytest.fixture
def sample():
    return lambda name: (Path(__file__).with_name("samples") / name).read_text(encoding="utf-8")


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Saves each text as a file, named a.txt, b.txt and so on, and reads them all."""
    monkeypatch.chdir(tmp_path)

    def read(*texts, **options):
        files = [f"{letter}.txt" for letter, _ in zip("abcdefgh", texts, strict=False)]
        for file, text in zip(files, texts, strict=True):
            Path(file).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_targets(Request(**{"files": files} | options))

    return read


@pytest.fixture
def rates():
    """Operations per second of each sample of a target, by bits and operation."""

    def of(target):
        found = {}
        for s in target.samples:
            rate = s.count / (s.total_seconds - (s.startup_seconds or 0))
            found.setdefault((s.bits, s.operation), []).append(round(rate, 3))
        return found

    return of
