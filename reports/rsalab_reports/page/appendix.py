"""The method in brief, and the data to take away."""

import base64
import gzip
from collections.abc import Sequence

from rsalab_analysis.runs.run import Run
from rsalab_reports.export import export_frame, frame_text
from rsalab_reports.page.blocks import Block, Download, Downloads, Section, Text
from rsalab_reports.page.findings import programs_of
from rsalab_reports.page.phrases import LEVEL, VERDICT_LEVEL, count

_LARGEST_PLAIN_BYTES = 100_000
_BUDGET_BYTES = 1_000_000
_MOST_ROWS = 25_000  # more would not fit the budget, so they are not even formatted
_TABLES = {
    "throughput": "operations a second, with intervals",
    "comparisons": "ratios between targets, with verdicts",
    "claims": "the studies’ claims, with verdicts",
    "pooled": "ratios between systems, pooled over machines",
    "cells": "mean, spread, memory and energy",
    "samples": "every raw sample",
}
_METHOD = (
    "Every target runs rsabench, built from one C source by one compiler, on the same keys. "
    "A cell whose checksums differ between targets is void.",
    "A round visits every cell on every target in a shuffled order. hyperfine times each command, "
    "and the same command with no operations; the difference is the work. Targets that share a "
    "host take turns.",
    "Signing is what a library ships: PKCS#1 v1.5 with blinding and a check of the result. "
    "Decryption and encryption are the bare operations that papers time.",
)
_STATISTICS = (
    "The round is the unit of replication. A throughput is a trimmed mean of logarithms over "
    f"rounds, with a {LEVEL} interval; for key generation it is keys over total time. A ratio is "
    f"taken within each round, and the verdicts of a table hold together with {VERDICT_LEVEL} "
    "confidence. Figures show only the digits that their interval supports, and intervals are "
    "rounded outwards."
)
_PROGRAMS = (
    "A library, or a user’s program, gets the same keys and is timed in the same rounds, after an "
    "untimed warm-up. Its results are checked against the key, unless its variant is its own."
)
_IMPORTED = (
    "Imported figures were measured by other means, at other times. They are compared without "
    "pairing, start-up is not subtracted, and no checksum vouches for them."
)


def method_section(runs: Sequence[Run], with_claims: bool) -> Section:
    kinds = {target.kind for run in runs for target in run.manifest.targets.values()}
    paragraphs = [*(_METHOD if kinds != {"imported"} else ()), _STATISTICS]
    if any(map(programs_of, (run.manifest for run in runs))):
        paragraphs.append(_PROGRAMS)
    paragraphs += [_IMPORTED] if "imported" in kinds else []
    blocks: list[Block] = [*map(Text, paragraphs)]
    if files := _downloads(runs, [name for name in _TABLES if with_claims or name != "claims"]):
        blocks.append(Downloads(files))
    return Section("method", "Method and data", blocks)


def _downloads(runs: Sequence[Run], tables: Sequence[str]) -> list[Download]:
    files, room = [], _BUDGET_BYTES
    for table in tables:
        frame = export_frame(runs, table)
        if frame.empty:
            continue
        name, address = f"{table}.csv", ""
        if len(frame) <= _MOST_ROWS:
            data, kind = frame_text(frame, "csv").encode(), "text/csv;charset=utf-8"
            if len(data) > _LARGEST_PLAIN_BYTES:
                name, data, kind = f"{name}.gz", gzip.compress(data, 6, mtime=0), "application/gzip"
            address = f"data:{kind};base64,{base64.b64encode(data).decode()}"
        description = f"{_TABLES[table]} ({count(len(frame), 'row')})"
        if 0 < len(address) <= room:
            room -= len(address)
            files.append(Download(name, description, address))
        else:
            advice = f"Too large for this page: use rsalab export --table {table}."
            files.append(Download(f"{table}.csv", f"{description}. {advice}", None))
    return files
