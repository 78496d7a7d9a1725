"""The rounds: each host goes through the agenda at its own pace, in a seeded order."""

import itertools
import math
import threading
import time
from collections import Counter
from collections.abc import Collection
from concurrent.futures import Future, wait
from functools import partial

from rsalab.measuring.agenda import Agenda, Costs
from rsalab.measuring.launchers import launchers
from rsalab.measuring.pauses import Pauses
from rsalab.measuring.processes import Processes
from rsalab.measuring.progress import RoundProgress
from rsalab.measuring.schedule import blocks, boot_of, round_order, shuffled
from rsalab.measuring.sides import STALLS_A_SAMPLE, Series, Sides
from rsalab.measuring.turns import Turns
from rsalab.targets.base import BATCH_SECONDS, CONTROLLER, Target
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.planned import owes_whole_process

# Targets of one host that pay for every call alternate in batches of this length.
_SHARED_BATCH_SECONDS = 5.0
# The others go on without a host that is this much later than its work explains.
PATIENCE_SECONDS = 15.0
_PATIENCE_FACTOR = 3.0


class Rounds:
    def __init__(self, sides: Sides, newly_calibrated: Collection[tuple[str, Cell]]) -> None:
        self._config, self._record, self._fleet = sides.config, sides.record, sides.fleet
        self._sides, self._newly_calibrated = sides, newly_calibrated
        self._pauses = Pauses(self._record)
        self._processes, self._turns = Processes(sides, self._pauses), Turns(sides, self._pauses)
        costs = Costs(self._round_seconds, self._can_measure)
        self._agenda = Agenda(sides, costs)
        self._progress = RoundProgress()
        self._next_round: Counter[str] = Counter()  # by host, as are the next three
        self._boots: dict[str, int] = {}
        self._working: dict[str, Future[None]] = {}
        self._overdue_at: dict[str, float] = {}
        self._lock = threading.Lock()  # for these two
        self._announced, self._counted_until = -1, 0.0

    def run(self) -> None:
        self._fleet.on_each_host(self._pilot)
        self._record.save()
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

    def _pilot(self, targets: list[Target]) -> None:
        for launcher in launchers(targets):
            self._turns.pilot(launcher, self._newly_calibrated)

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
                self._fleet.copy_programs_anew(self._on(host))
                self._round(host, number)
                self._record.sync()
                self._count_time()
            self._next_round[host] += 1

    def _on(self, host: str) -> list[Target]:
        return [target for target in self._fleet.alive if target.host == host]

    def _round(self, host: str, number: int) -> None:
        seed = self._config.seed
        due = self._agenda.rounds[number]
        order = round_order(due, self._sides.families, seed, number)
        for block in self._blocks(self._on(host), order):
            targets = self._on(host)
            seconds = sum(self._host_seconds(targets, cell, number) for cell in block)
            patience = PATIENCE_SECONDS + _PATIENCE_FACTOR * seconds
            self._overdue_at[host] = time.monotonic() + patience
            for launcher in launchers(targets):
                self._turns.take(launcher, block, number)
            whole = self._to_time_whole(targets, block, number)
            is_one_call = len(targets) == 1 or any(target.batched for target in targets)
            for part in [whole] if is_one_call and whole else [[cell] for cell in whole]:
                for target in shuffled(targets, seed, number, "targets", *part[0]):
                    self._processes.take(target, part, number, due)
            self._progress.advance(seconds)

    def _to_time_whole(self, targets: list[Target], cells: list[Cell], number: int) -> list[Cell]:
        """Turns are enough for cells that took them with all that they are compared with here."""
        if owes_whole_process(self._record.manifest, number):
            return cells
        kinds = {cell: (self._sides.families[cell], cell.workers) for cell in cells}
        groups: dict[object, set[str | None]] = {}
        for target, cell in itertools.product(targets, cells):
            if self._can_measure(target.name, cell):
                taken = self._record.turns_taken(target.name, cell, number)
                groups.setdefault(kinds[cell], set()).add(taken.group if taken else None)
        together = {key for key, names in groups.items() if len(names) == 1 and None not in names}
        return [cell for cell in cells if kinds[cell] not in together]

    def _blocks(self, targets: list[Target], families: list[list[Cell]]) -> list[list[Cell]]:
        """Cells that are compared take their turns together, and so are never parted."""
        if not any(target.batched for target in targets):
            return families

        def slowest(cells: list[Cell]) -> float:
            return max(sum(self._host_seconds([t], cell, 0) for cell in cells) for t in targets)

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
            one_round = sum(self._host_seconds(self._fleet.alive, cell, number) for cell in cells)
            if self._config.rounds == "auto":
                left = self._config.time_budget - self._record.manifest.measuring_seconds
                counts = len(cells), len(self._sides.plan.supported)
                self._progress.begin_open_round(number, *counts, one_round, left)
            else:
                rounds = max(len(self._agenda.rounds), self._agenda.foreseen)
                self._progress.begin_round(number, rounds, (rounds - number) * one_round)

    def _can_measure(self, target: str, cell: Cell) -> bool:
        return self._fleet.is_alive(target) and self._record.can_measure(target, cell)

    def _seconds(self, series: Series, number: int) -> float:
        """Of its share in one round. It is a guess, which the pace of the rounds corrects."""
        found = self._sides.calibration(series)
        start, stalls = (
            found.startup_seconds + found.warm_up_seconds,
            STALLS_A_SAMPLE * found.stall_period,
        )
        whole = start + max(found.seconds, stalls)
        if not self._turns.takes_turns(series):
            return whole
        turns = start + max(self._config.turn_seconds, self._sides.step_seconds(series), stalls)
        return turns + whole * owes_whole_process(self._record.manifest, number)

    def _host_seconds(self, targets: list[Target], cell: Cell, number: int) -> float:
        able = (target for target in targets if self._can_measure(target.name, cell))
        return sum(self._seconds(Series(target, cell), number) for target in able)

    def _round_seconds(self, cell: Cell, number: int) -> float:
        hosts = self._fleet.hosts.values()
        return max((self._host_seconds(targets, cell, number) for targets in hosts), default=0.0)

    def _is_unfinished(self, number: int, targets: list[Target]) -> bool:
        slots = itertools.product(targets, self._agenda.rounds[number])
        return any(self._record.is_owed(target.name, cell, number) for target, cell in slots)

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
