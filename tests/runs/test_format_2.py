"""A stored run of format 2, with turns and with cells that were settled early, and its bundle."""

import json

import pytest

import rsalab
from support import ROOT

RUN = ROOT / "tests/samples/run-format-2"


@pytest.mark.parametrize(
    "path", [RUN, RUN.with_name("bundle-of-format-2.zip")], ids=["run", "bundle"]
)
def test_every_sample_and_turn_is_intact(path):
    lines = [json.loads(line) for line in (RUN / "samples.jsonl").read_text().splitlines()]
    results = rsalab.load_run(path)
    columns = ["target", "variant", "operation", "round", "count", "total_seconds"]
    for method, frame in (("process", results.samples), ("turns", results.turns)):
        stored = [[line[name] for name in columns] for line in lines if line["method"] == method]
        assert frame[columns].to_numpy().tolist() == stored != []
    assert results.manifest["finished"] and not results.manifest["notices"]
    assert set(results.comparisons["method"]) == set(results.speedups["method"]) == {"turns"}
