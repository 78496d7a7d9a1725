"""The rows of the statistics' tables, with types. Each field is a column of that name."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, TypeVar

import pandas as pd

from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.statistics import Series

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


@dataclass(frozen=True, slots=True)
class SeriesRow:
    target: str
    variant: str
    engine: str
    threads: int
    bits: int
    operation: str
    workers: int

    @property
    def cell(self) -> Cell:
        return Cell(
            self.variant, self.engine, self.threads, self.bits, self.operation, self.workers
        )


@dataclass(frozen=True, slots=True)
class ThroughputRow(SeriesRow):
    ops_per_s: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True, slots=True)
class SummaryRow(SeriesRow):
    samples: int
    mean: float
    sd: float
    min: float
    max: float
    cv: float
    peak_rss: float
    joules_per_op: float


@dataclass(frozen=True, slots=True)
class ServiceRow(SeriesRow):
    p50_seconds: float
    p99_seconds: float
    startup_seconds: float
    warm_up_seconds: float


@dataclass(frozen=True, slots=True)
class HoleRow(SeriesRow):
    samples: int
    planned: int


@dataclass(frozen=True, slots=True)
class StartupRow(SeriesRow):
    startup_seconds: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True, slots=True)
class RatioRow(SeriesRow):
    ratio: float
    ratio_low: float
    ratio_high: float
    rounds: int

    @property
    def relative_margin(self) -> float:
        return 1 - self.ratio_low / self.ratio


@dataclass(frozen=True, slots=True)
class VerdictRow(RatioRow):
    verdict: str
    rounds_to_settle: float


@dataclass(frozen=True, slots=True)
class ComparisonRow(VerdictRow):
    method: str


@dataclass(frozen=True, slots=True)
class ScalingRow:
    target: str
    variant: str
    engine: str
    threads: int
    operation: str
    workers: int
    exponent: float
    ci_low: float
    ci_high: float
    misfit: float
    sizes: int
    min_bits: int
    max_bits: int

    @property
    def family(self) -> Cell:
        """Its cells, with 0 for their size."""
        return Cell(self.variant, self.engine, self.threads, 0, self.operation, self.workers)


@dataclass(frozen=True, slots=True)
class ClaimRow:
    study: str
    claim: str
    statement: str
    published: float
    target: str
    measured: float
    ci_low: float
    ci_high: float
    verdict: str
    reason: str


AnyRow = TypeVar("AnyRow", bound="DataclassInstance")
OfSeries = TypeVar("OfSeries", bound=SeriesRow)


def rows_of(frame: pd.DataFrame, kind: type[AnyRow]) -> list[AnyRow]:
    columns = (frame[field.name].tolist() for field in fields(kind))
    return [kind(*values) for values in zip(*columns, strict=True)]


def by_series(frame: pd.DataFrame, kind: type[OfSeries]) -> dict[Series, OfSeries]:
    return {(row.target, row.cell): row for row in rows_of(frame, kind)}
