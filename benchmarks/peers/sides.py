"""The programs that benchmarks.peers compares. A side gives seconds per operation when called."""

import ctypes
import ctypes.util
import json
import random
import re
import resource
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rsalab.errors import MissingToolError, RsalabError
from rsalab.platforms import this_platform
from rsalab.programs.openssl_speed import read_speed, speed_job
from rsalab.targets.process import JobRunner
from rsalab.tools.build import build_rsabench
from rsalab.tools.openssl import openssl_folder
from rsalab_analysis.runs.cell import Cell

Side = Callable[[], float]

# Whole groups for every engine, and whole lives of a blinding pair.
COUNT_UNIT = 32


class _Mpz(ctypes.Structure):
    _fields_ = (("allocated", ctypes.c_int), ("size", ctypes.c_int), ("limbs", ctypes.c_void_p))


@dataclass
class Bench:
    folder: Path
    cpu_time: bool  # on both sides, in place of elapsed time

    @cached_property
    def rsabench(self) -> Path:
        return build_rsabench(this_platform())

    @cached_property
    def openssl(self) -> Path:
        return openssl_folder(this_platform()) / "bin" / "openssl"

    @cached_property
    def paths(self) -> dict[str, str]:
        """Each engine that this CPU can run, with the path that it takes."""
        return {engine["name"]: engine["path"] for engine in self.ask("list")["engines"]}

    @cached_property
    def gmp(self) -> ctypes.CDLL:
        if not (name := ctypes.util.find_library("gmp")):
            raise MissingToolError("GMP is not installed. Install libgmp, or pick other sections.")
        return ctypes.CDLL(name)

    def ask(self, *arguments: object) -> Any:
        return json.loads(subprocess.check_output([self.rsabench, *map(str, arguments)]) or "{}")

    def key(self, variant: str, bits: int) -> Path:
        path = self.folder / f"{variant}-{bits}"
        if not path.exists():
            self.ask("keygen", "--variant", variant, "--bits", bits, "--seed", 1, "--out", path)
        return path

    def ours(
        self,
        variant: str,
        bits: int,
        operation: str,
        engine: str,
        seconds: float,
        unit: int = COUNT_UNIT,
    ) -> Side:
        cell = ["--variant", variant, "--bits", bits, "--op", operation, "--engine", engine]

        def seconds_each(count: int) -> float:
            result = self.ask("run", *cell, "--key", self.key(variant, bits), "--count", count)
            return float(result["cpu_seconds" if self.cpu_time else "seconds"]) / count

        count = unit * max(1, round(seconds / seconds_each(COUNT_UNIT) / unit))
        return lambda: seconds_each(count)

    def openssl_speed(self, variant: str, bits: int) -> dict[str, float]:
        """The seconds of one operation, by its name."""
        cells = [Cell(variant, "openssl", 1, bits, operation) for operation in ("sign", "verify")]
        job = speed_job(this_platform(), cells[0], 1)
        options = [word for word in job.argv[1:] if not (self.cpu_time and word == "-elapsed")]
        result = JobRunner().run(replace(job, argv=(str(self.openssl), *options)), self.folder)
        loops = {cell.operation: read_speed(result, cell) for cell in cells}
        return {operation: seconds / count for operation, (count, seconds) in loops.items()}

    def process_seconds(self, *command: object) -> float:
        def clock() -> float:
            children = resource.getrusage(resource.RUSAGE_CHILDREN)
            return children.ru_utime + children.ru_stime if self.cpu_time else time.perf_counter()

        start = clock()
        subprocess.run([*map(str, command)], check=True, capture_output=True)
        return clock() - start

    def gmp_power(self, bits: int, seconds: float) -> Side:
        """mpz_powm_sec, with the modulus and exponent of our `standard` key."""
        key = dict(re.findall(r"^(\w+) = (\w+)", self.key("standard", bits).read_text(), re.M))
        n, d = int(key["n"], 16), int(key["d"], 16)
        base = random.Random(1).randrange(n)
        numbers = [ctypes.byref(_Mpz()) for _ in range(5)]
        for number, value in zip(numbers, (0, base, d, n, pow(base, d, n)), strict=True):
            self.gmp["__gmpz_init_set_str"](number, f"{value:x}".encode(), 16)
        power, clock = self.gmp["__gmpz_powm_sec"], time.perf_counter
        clock = time.process_time if self.cpu_time else clock
        arguments = numbers[:4]

        def seconds_each(count: int) -> float:
            start = clock()
            for _ in range(count):
                power(*arguments)
            return (clock() - start) / count

        count = max(1, round(seconds / seconds_each(4)))
        if self.gmp["__gmpz_cmp"](numbers[0], numbers[4]) != 0:
            raise RsalabError("GMP gave a wrong power, so it was not called as intended.")
        return lambda: seconds_each(count)
