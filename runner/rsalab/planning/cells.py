"""From the config's matrix to the cells that can exist. Measures nothing."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from rsalab.config.model import Config
from rsalab.errors import InputError
from rsalab.programs import openssl_speed
from rsalab.programs.rsabench import LocalRsabench
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import Exclusion, VariantRecord

PEER_ENGINE = "openssl"
# A multiple of the lanes of every engine. Counts that are compared between engines and between
# labs come from this, not from the engines that one CPU happens to have.
_MOST_LANES = 4


@dataclass
class Plan:
    cells: list[Cell] = field(default_factory=list)  # the unsupported ones too
    exclusions: list[Exclusion] = field(default_factory=list)
    variants: list[VariantRecord] = field(default_factory=list)
    # A cell's count is a multiple of its step, so that no batch or lane is timed half empty.
    steps: dict[Cell, int] = field(default_factory=dict)
    check_counts: dict[Cell, int] = field(default_factory=dict)

    @property
    def supported(self) -> list[Cell]:
        return list(self.steps)

    @property
    def keys(self) -> list[tuple[str, int]]:
        keyed = (c for c in self.steps if c.operation != "keygen" and c.engine != PEER_ENGINE)
        return list(dict.fromkeys((cell.variant, cell.bits) for cell in keyed))


class _Planner:
    def __init__(self, rsabench: LocalRsabench) -> None:
        self.plan = Plan()
        self.describe = cache(self._describe)
        self._rsabench = rsabench
        self._engines = [engine["name"] for engine in rsabench.ask("list")["engines"]]
        self._seen: set[Cell | tuple[str, int]] = set()

    def _describe(self, variant: str, bits: int, *options: object) -> dict[str, Any]:
        return self._rsabench.ask("describe", "--variant", variant, "--bits", bits, *options)

    def add(self, typed: Cell) -> None:
        plain = self.describe(typed.variant, typed.bits)
        cell = typed._replace(variant=plain["variant"])
        if cell in self._seen:
            return
        self._seen.add(cell)
        self.plan.cells.append(cell)
        reason, step = self._support(cell, plain)
        if reason:
            self.plan.exclusions.append(Exclusion(cell=cell, status="unsupported", reason=reason))
            return
        is_keygen = cell.operation == "keygen"
        self.plan.steps[cell] = 1 if is_keygen else step
        self.plan.check_counts[cell] = 1 if is_keygen else plain["group"] * _MOST_LANES
        if (cell.variant, cell.bits) not in self._seen:
            self._seen.add((cell.variant, cell.bits))
            self.plan.variants.append(VariantRecord.model_validate(plain))

    def _support(self, cell: Cell, plain: dict[str, Any]) -> tuple[str | None, int]:
        """Why the cell cannot exist, if so, and its step."""
        if cell.engine == PEER_ENGINE:
            reason = openssl_speed.unsupported_reason(cell)
            return reason or plain["unsupported"].get(cell.operation), 1
        is_here = cell.engine in self._engines  # if not, a target may still have it
        engine = cell.engine if is_here else self._engines[0]
        exact = plain
        if (engine, cell.threads) != (self._engines[0], 1):
            options = ("--engine", engine, "--threads", cell.threads)
            exact = self.describe(cell.variant, cell.bits, *options)
        step = exact["group"] * (1 if is_here else _MOST_LANES)
        return exact["unsupported"].get(cell.operation), step


def make_plan(config: Config, rsabench: LocalRsabench) -> Plan:
    planner = _Planner(rsabench)
    for number, matrix in enumerate(config.matrix):
        for position, variant in enumerate(matrix.variants):
            try:
                planner.describe(variant, matrix.bits[0])
            except InputError as error:
                place = config.place_of("matrix", number, "variants", position)
                raise InputError(f"{place}: {error}") from error
    for matrix in config.matrix:
        for cell in matrix.cells():
            planner.add(cell)
    if not planner.plan.steps:
        first = planner.plan.exclusions[0]
        raise InputError(
            f"{config.place_of('matrix')}: none of its cells can exist. "
            f"{first.cell}: {first.reason}"
        )
    return planner.plan
