"""The rounds: each host goes through the agenda at its own pace, in a seeded order."""

import itertools
import math
import threading
import time
from collections import Counter
from concurrent.futures import Future, wait
from functools import partial

from rsalab.config.model import Config
from rsalab.measuring.agenda import Agenda, Costs
from rsalab.measuring.fleet import Fleet
from rsalab.measuring.pauses import Pauses
from rsalab.measuring.progress import RoundProgress
from rsalab.measuring.record import RunRecord
from rsalab.measuring.sampling import Sampler
from rsalab.measuring.schedule import blocks, boot_of, round_order, shuffled
from rsalab.measuring.turns import Turns, stations
from rsalab.planning.cells import Plan
from rsalab.targets.base import BATCH_SECONDS, CONTROLLER, Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.sample_log import Slot

# Targets of one host that pay for every call alternate in batches of this length.
_SHARED_BATCH_SECONDS = 5.0
# The others go on without a host that is this much later than its work explains.
PATIENCE_SECONDS = 15.0
_PATIENCE_FACTOR = 3.0


class Rounds:
    def __init__(self, config: Config, plan: Plan, record: RunRecord, fleet: Fleet) -> None:
        self._config, self._plan, self._record, self._fleet = config, plan, record, fleet
        self._pauses = Pauses(record)
        self._sampler = Sampler(config, plan, record, fleet, self._pauses)
        self._turns = Turns(config, plan, record, fleet, self._pauses)
        self._slow = frozenset(
            cell
            for target, cell in record.calibrations
            if (cell.operation == "keygen" or not plan.supported[cell].check_count)
            and not self._turns.is_quick_enough(target, cell)
        )
        costs = Costs(self._round_seconds, self._slow, self._can_measure)
        self._agenda = Agenda(config, plan, record, costs)
        self._progress = RoundProgress()
        self._next_round: Counter[str] = Counter()  # by host, as are the next three
        self._boots: dict[str, int] = {}
        self._working: dict[str, Future[None]] = {}
        self._overdue_at: dict[str, float] = {}
        self._lock = threading.Lock()  # for these two
        self._announced, self._counted_until = -1, 0.0

    def run(self) -> None:
        self._tell_of_late_samples()
        self._tell_of_batches()
        with self._progress, self._pauses.watching():
            self._counted_until = self._pauses.clock()
            self._stretch()
            while self._fleet.alive and self._agenda.extend(len(self._fleet.hosts) > 1):
                self._record.save()
                self._stretch()
            while self._working:  # a host that fell behind
                wait(self._working.values())
                self._stretch()

    def _stretch(self) -> None:
        """Other hosts work side by side. This one waits, since driving them keeps it busy."""
        self._collect()
        for host in self._fleet.hosts:
            is_free = host != CONTROLLER and host not in self._working
            if is_free and self._next_round[host] < len(self._agenda.rounds):
                self._overdue_at[host] = math.inf
                self._working[host] = self._fleet.in_background(partial(self._catch_up, host))
        while any(time.monotonic() < self._overdue_at[host] for host in self._working):
            wait(self._working.values(), timeout=1)
            self._collect()
        self._catch_up(CONTROLLER)

    def _collect(self) -> None:
        for host in [host for host, future in self._working.items() if future.done()]:
            self._working.pop(host).result()

    def _catch_up(self, host: str) -> None:
        while (number := self._next_round[host]) < len(self._agenda.rounds) and self._on(host):
            if self._is_unfinished(number, self._on(host)):
                self._announce(number)
                self._reboot_if_due(host, number)
                self._round(host, number)
                self._record.sync()
                self._count_time()
            self._next_round[host] += 1

    def _on(self, host: str) -> list[Target]:
        return [target for target in self._fleet.alive if target.host == host]

    def _round(self, host: str, number: int) -> None:
        seed = self._config.seed
        order = round_order(self._agenda.rounds[number], seed, number)
        for block in self._blocks(self._on(host), order):
            targets = self._on(host)
            seconds = sum(self._host_seconds(targets, cell) for cell in block)
            patience = PATIENCE_SECONDS + _PATIENCE_FACTOR * seconds
            self._overdue_at[host] = time.monotonic() + patience
            for station in stations(targets):
                self._turns.take(station, block, number)
            is_one_call = len(targets) == 1 or any(target.batched for target in targets)
            for part in [block] if is_one_call else [[cell] for cell in block]:
                for target in shuffled(targets, seed, number, "targets", *part[0]):
                    self._sampler.take(target, part, number, order)
            self._progress.advance(seconds)

    def _blocks(self, targets: list[Target], order: list[Cell]) -> list[list[Cell]]:
        """Cells that are compared take their turns together, and so are never parted."""
        families = [list(c) for _, c in itertools.groupby(order, lambda c: (c.bits, c.operation))]
        if not any(target.batched for target in targets):
            return families

        def slowest(cells: list[Cell]) -> float:
            return max(sum(self._seconds(t.name, cell) for cell in cells) for t in targets)

        limit = BATCH_SECONDS if len(targets) == 1 else _SHARED_BATCH_SECONDS
        return [list(itertools.chain(*block)) for block in blocks(families, slowest, limit)]

    def _reboot_if_due(self, host: str, number: int) -> None:
        if self._config.boots > 1:
            boot = boot_of(number, self._config.fixed_rounds, self._config.boots)
            for target in self._on(host) if self._boots.get(host, boot) != boot else ():
                self._fleet.reboot(target)
            self._boots[host] = boot

    def _count_time(self) -> None:
        with self._lock:
            before, self._counted_until = self._counted_until, self._pauses.clock()
            self._record.manifest.measuring_seconds += self._counted_until - before

    def _announce(self, number: int) -> None:
        """When the first host begins the round."""
        with self._lock:
            if number <= self._announced:
                return
            self._announced, cells = number, self._agenda.rounds[number]
            one_round = sum(self._host_seconds(self._fleet.alive, cell) for cell in cells)
            if self._config.rounds == "auto":
                left = self._config.time_budget - self._record.manifest.measuring_seconds
                counts = len(cells), len(self._plan.supported)
                self._progress.begin_open_round(number, *counts, one_round, left)
            else:
                rounds = max(len(self._agenda.rounds), self._agenda.foreseen)
                self._progress.begin_round(number, rounds, (rounds - number) * one_round)

    def _can_measure(self, target: str, cell: Cell) -> bool:
        return self._fleet.is_alive(target) and self._record.can_measure(target, cell)

    def _seconds(self, target: str, cell: Cell) -> float:
        """Of one sample; 0 if the series cannot be measured."""
        if not self._can_measure(target, cell):
            return 0.0
        found = self._record.calibrations[target, cell]
        # Each round starts it twice: alone, and for its turns.
        return found.seconds + 2 * (found.startup_seconds + found.warm_up_seconds)

    def _host_seconds(self, targets: list[Target], cell: Cell) -> float:
        """Of a cell's share in one round. Its turns are a guess, which the pace corrects."""
        turns = 0.0 if cell in self._slow else self._config.turn_seconds
        samples = (self._seconds(target.name, cell) for target in targets)
        return sum(seconds + turns for seconds in samples if seconds)

    def _round_seconds(self, cell: Cell) -> float:
        return max((self._host_seconds(t, cell) for t in self._fleet.hosts.values()), default=0.0)

    def _is_unfinished(self, number: int, targets: list[Target]) -> bool:
        slots = itertools.product(targets, self._agenda.rounds[number])
        return any(self._record.is_worth_trying(Slot(t.name, cell, number)) for t, cell in slots)

    def _tell_of_late_samples(self) -> None:
        """Pairing cancels slow changes of the machine only if both sides are close in time."""
        samples = self._record.as_run().samples
        taken = samples[samples["status"] == "ok"]
        late: set[int] = set()
        for targets in self._fleet.hosts.values():
            begun = taken.loc[taken["target"].isin([target.name for target in targets]), "round"]
            passed = range(min(int(begun.max()), len(self._agenda.rounds)) if len(begun) else 0)
            late |= {number for number in passed if self._is_unfinished(number, targets)}
        if late:
            self._record.notice(
                f"Holes in {len(late)} round(s) were filled later, by `rsalab resume`. Those "
                "samples were not taken beside the ones they are compared with, so a change in "
                "the machine between the two attempts would bias their ratios."
            )

    def _tell_of_batches(self) -> None:
        for targets in self._fleet.hosts.values():
            if len(targets) > 1 and (names := [t.name for t in targets if t.batched]):
                self._record.notice(
                    f"No connection stays open to {' and '.join(names)}, so the targets of that "
                    f"host alternate in batches of about {_SHARED_BATCH_SECONDS:g} s, not sample "
                    "by sample. Their ratios need more rounds."
                )
