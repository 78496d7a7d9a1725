"""One real run of an experiment, and the line that tells of it."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rsalab import load_run
from rsalab.config.document import Origin
from rsalab.config.load import check_config
from rsalab.measuring.experiment import start_run
from rsalab.planning.selection import select_targets
from rsalab.targets.base import Target

if TYPE_CHECKING:
    from rsalab.results import Results

_MOST_SHOWN = 4


def measure(out: Path, config: Mapping[str, object], targets: Sequence[Target] = ()) -> "Results":
    """`targets` take the place of the config's."""
    selection = select_targets(check_config(dict(config), Origin("the validation")))
    selection.targets = list(targets) or selection.targets
    began = time.monotonic()
    results = load_run(start_run(selection, out))
    table = results.comparisons
    shown = [
        f"{row['ratio']:.3f} ({row['ratio_low']:.3f} to {row['ratio_high']:.3f}) {row['verdict']}"
        for row in table.to_dict("records")
    ]
    if len(shown) > _MOST_SHOWN:
        shown = [f"{count} {word}" for word, count in table["verdict"].value_counts().items()]
    seconds, rounds = time.monotonic() - began, results.manifest["rounds"]
    click.echo(f"{out.name:24} {seconds:4.0f} s {rounds:4} rounds  {'; '.join(shown)}")
    return results


def has_false_verdict(results: "Results") -> bool:
    """Between targets that are known to be equal."""
    return bool(results.comparisons["verdict"].isin(["faster", "slower"]).any())
