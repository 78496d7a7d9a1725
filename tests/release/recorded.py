"""What `record.py` kept of release 0.1.0."""

import json

import support

SAMPLES = support.ROOT / "tests" / "samples"
RELEASE = SAMPLES / "release-0.1.0"
SURFACE = json.loads((RELEASE / "surface.json").read_text(encoding="utf-8"))


def json_lines(data):
    return [json.loads(line) for line in data.splitlines()]


def kept_of(now, then):
    """`now` without what was added since `then`, so that the two are equal if nothing was lost."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: kept_of(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [kept_of(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_begins_with(columns, released):
    assert list(columns)[: len(released)] == released
