"""Which program is behind each engine."""

from rsalab.config.model import Config
from rsalab.programs.base import Program
from rsalab.programs.openssl_speed import OpensslSpeed
from rsalab.programs.rsabench import Rsabench
from rsalab_analysis.runs.cell import Cell


class Programs:
    """The programs of one config. An engine that no other program names is one of rsabench."""

    def __init__(self, config: Config) -> None:
        # Every run has it: it knows the variants, makes the keys and tells a machine's facts.
        self.rsabench = Rsabench(config)
        others: dict[str, Program] = {"openssl": OpensslSpeed(config)}
        engines = {engine for matrix in config.matrix for engine in matrix.engines}
        self._others: dict[str, Program] = {
            name: program for name, program in others.items() if name in engines
        }

    @property
    def used(self) -> list[Program]:
        return [self.rsabench, *self._others.values()]

    def of(self, cell: Cell) -> Program:
        return self._others.get(cell.engine, self.rsabench)
