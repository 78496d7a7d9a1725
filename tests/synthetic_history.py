"""Seeded nights of one machine, for tests of `history` and `compare`."""

import json
from datetime import timedelta

import numpy as np
import pandas as pd

from rsalab_analysis.runs.run import KernelTurns, Sample, samples_frame
from synthetic import (
    START,
    make_cells,
    make_run,
    make_target,
    samples_of,
    save_run,
    true_seconds,
    with_samples,
)

CELLS = [
    *make_cells(operations=["sign", "verify"], engines=["mont", "openssl"]),
    *make_cells(["standard", "multiprime-3"], operations=["decrypt"]),
]
SIGN = CELLS[0]
OPENSSL = [cell for cell in CELLS if cell.engine == "openssl"]
OURS = [cell for cell in CELLS if cell.engine != "openssl"]
# What a neighbour on the core's other hardware thread does to each kind of code's time.
_BESIDE_NEIGHBOUR = {"mont": 1.6, "openssl": 1.4, "chain": 1.05, "scalar": 1.8, "vector": 1.5}
_TURNS = 10


def make_night(
    number,
    *,
    seed=0,
    slower=None,
    cells=CELLS,
    target=None,
    mood=0.03,
    machine=1.0,
    neighbour=0.0,
    reference=False,
    rounds=16,
    **options,
):
    """`slower` maps cells to a factor on their time, and `machine` is one on every time.

    The whole machine's speed differs from night to night by `mood`, and each cell's by 0.3% more.
    A neighbour shares the core in the share `neighbour` of the rounds.
    """
    rng = np.random.default_rng([seed, number])
    speed = np.exp(rng.normal(0, mood)) / machine
    factors = {cell: np.exp(rng.normal(0, 0.003)) * (slower or {}).get(cell, 1) for cell in cells}
    busy = rng.permutation(rounds) < neighbour * rounds

    def noise(rng, shape):
        slowed = np.array([[_BESIDE_NEIGHBOUR.get(cell.engine, 1.5)] for cell in cells]) ** busy
        return slowed * rng.lognormal(0, 0.01, shape)

    defaults = {
        "noise": noise,
        "started": START + timedelta(days=number),
        "commit": f"{number:04d}" * 10,
        "run_id": f"night-{seed}-{number}",
    }
    run = make_run(
        {"here": speed},
        cells,
        rounds=rounds,
        seed=rng.integers(2**32),
        seconds=lambda _, cell: true_seconds(cell) * factors[cell],
        targets={"here": target or make_target()},
        **defaults | options,
    )
    if not reference:
        return run

    def times(kind, seconds, number):
        mean = 1e9 * seconds / speed * _BESIDE_NEIGHBOUR.get(kind, 1.5) ** busy[number]
        return (mean * rng.lognormal(0, 0.003, _TURNS)).astype(int).tolist()

    turns = []
    for number in range(rounds):
        kernels = {name: times(name, 3e-4, number) for name in ("chain", "scalar", "vector")}
        carried = {
            name: KernelTurns(count=300, seconds=np.mean(each) / 1e9, turn_nanoseconds=each)
            for name, each in kernels.items()
        }
        for cell in (cell for cell in cells if cell.engine != "openssl"):
            each = times(cell.engine, true_seconds(cell) * factors[cell], number)
            place = {"target": "here", "round": number, "method": "turns", "group": str(number)}
            work = {"turns": _TURNS, "count": _TURNS, "total_seconds": sum(each) / 1e9}
            fields = place | work | cell._asdict() | {"run_id": run.manifest.run_id}
            turns.append(Sample(**fields, turn_nanoseconds=each, reference=carried))
            carried = None
    return with_samples(run, pd.concat([run.samples, samples_frame(turns)]))


def timing_out(run, cell):
    """As if the cell had timed out on every try."""
    samples = [
        Sample(
            **sample.model_dump(include={"run_id", "target", "round", "time", *cell._fields}),
            status="timeout",
            error="no answer within 66 s",
        )
        if sample.cell == cell
        else sample
        for sample in samples_of(run)
        if sample.cell != cell or sample.method == "process"
    ]
    return with_samples(run, samples_frame(samples))


def save_as_format_1(run, folder):
    """Without all that format 1 did not have."""
    save_run(run, folder)
    manifest = run.manifest.model_dump(mode="json", exclude={"engines", "baseline", "claims"})
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 1}))
    newer = {"run_id", "method", "repeat", "workers"}
    lines = [
        s.model_dump(exclude=newer, exclude_none=True) | {"format": 1} for s in samples_of(run)
    ]
    (folder / "samples.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder
