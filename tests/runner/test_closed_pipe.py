"""`rsalab run | head -1`: the reader leaves, and the run goes on."""

import os
import subprocess
import sys

import pytest

from rsalab_analysis.runs.folder import read_manifest
from running import slots, write_config


@pytest.mark.parametrize("both", [False, True], ids=["stdout", "2>&1"])
def test_a_closed_pipe_does_not_end_the_run(tmp_path, both):
    reader, writer = os.pipe()
    os.close(reader)
    run = tmp_path / "run"
    command = [sys.executable, "-m", "rsalab", "run", write_config(tmp_path), "--out", run]
    done = subprocess.run(command, stdout=writer, stderr=writer if both else subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 0 and b"Broken" not in (done.stderr or b"")
    assert read_manifest(run).finished and len(set(slots(run))) == 12
    assert (run / "report.html").stat().st_size > 0
