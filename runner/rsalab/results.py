"""What `rsalab.load_run` returns."""

from functools import cached_property
from typing import Any

import pandas as pd

from rsalab_analysis.runs.run import Run
from rsalab_reports.export import export_frame


class Results:
    """A run's tables, with the columns of `rsalab export`. Each is computed on first use."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @property
    def manifest(self) -> dict[str, Any]:
        """The contents of `manifest.json`, in the newest format."""
        return self._run.manifest.model_dump(mode="json")

    @cached_property
    def throughput(self) -> pd.DataFrame:
        """Operations per second of each cell on each target, with a 95% interval."""
        return export_frame([self._run], "throughput")

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each target's throughput over the baseline's, with its interval and verdict."""
        return export_frame([self._run], "comparisons")

    @cached_property
    def speedups(self) -> pd.DataFrame:
        """Each cell's throughput over that of the baseline's variant and engine, on its target."""
        return export_frame([self._run], "speedups")

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The spread of each cell's times, its peak memory and its energy."""
        return export_frame([self._run], "cells")

    @cached_property
    def samples(self) -> pd.DataFrame:
        """The raw samples of whole processes, failed ones too."""
        return export_frame([self._run], "samples")

    @cached_property
    def turns(self) -> pd.DataFrame:
        """The raw totals of the turns that each series took in each round."""
        return export_frame([self._run], "turns")

    @cached_property
    def claims(self) -> pd.DataFrame:
        """This run's verdict on each claim of its study, and on the built-in ones that it tests."""
        return export_frame([self._run], "claims")
