"""The programs that benchmarks.peers compares."""

import ctypes
import ctypes.util
import json
import random
import re
import resource
import subprocess
import time
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from rsalab.errors import MissingToolError, RsalabError
from rsalab.platforms import this_platform
from rsalab.programs.openssl_speed import read_speed, speed_job
from rsalab.targets.process import JobRunner
from rsalab.tools.build import build_rsabench
from rsalab.tools.openssl import openssl_folder
from rsalab.tools.zig import compile_program
from rsalab_analysis.runs.cell import Cell

from .turns import Side, serving


class _Mpz(ctypes.Structure):
    _fields_ = (("allocated", ctypes.c_int), ("size", ctypes.c_int), ("limbs", ctypes.c_void_p))


@dataclass
class Bench:
    folder: Path
    cpu_time: bool  # in place of elapsed time, where whole processes are timed
    older: Path | None = None

    @cached_property
    def rsabench(self) -> Path:
        return build_rsabench(this_platform())

    @cached_property
    def openssl(self) -> Path:
        return openssl_folder(this_platform()) / "bin" / "openssl"

    @cached_property
    def reference(self) -> Path:
        source = Path(__file__).resolve().with_name("reference.c")
        return compile_program(this_platform(), self.folder, [source], "reference", [])

    @cached_property
    def engines(self) -> dict[str, Any]:
        return {engine["name"]: engine for engine in self.ask("list")["engines"]}

    @property
    def paths(self) -> dict[str, str]:
        """Each engine that this CPU can run, with the path that it takes."""
        return {name: engine["path"] for name, engine in self.engines.items()}

    @property
    def has_ifma(self) -> bool:
        return self.paths["mont"] == "ifma"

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

    def _cell(self, variant: str, bits: int, operation: str, engine: str) -> list[object]:
        cell = ["--variant", variant, "--bits", bits, "--op", operation, "--engine", engine]
        return [*cell, "--key", self.key(variant, bits)]

    def ours(self, variant: str, bits: int, operation: str, engine: str) -> Side:
        cell = self._cell(variant, bits, operation, engine)
        return Side(partial(serving, self.rsabench, "serve", *cell), self.engines[engine]["lanes"])

    def new_and_older(self, bits: int, operation: str, engine: str, cap: str) -> dict[str, Side]:
        """The older program is one from before the IFMA paths."""

        def side(program: Path | None, *options: str) -> Side:
            command = [program, "run", *self._cell("crt", bits, operation, engine), *options]

            def turn(count: int) -> float:
                answer = subprocess.check_output([*map(str, command), "--count", str(count)])
                return float(json.loads(answer)["seconds"])

            return Side(lambda: nullcontext(turn), 4 if engine == "lanes" else 1)

        portable = ["--portable"] if cap == "portable" else []
        return {"new": side(self.rsabench, "--max-path", cap), "older": side(self.older, *portable)}

    def genpkey(self, variant: str, bits: int, out: Path) -> list[object]:
        primes = variant.partition("-")[2] or 2
        command = [self.openssl, "genpkey", "-algorithm", "RSA", "-outform", "DER", "-out", out]
        sizes = ["-pkeyopt", f"rsa_keygen_bits:{bits}", "-pkeyopt", f"rsa_keygen_primes:{primes}"]
        return [*command, *sizes]

    def libcrypto(self, variant: str, bits: int, operation: str) -> Side:
        key = self.folder / f"{variant}-{bits}.der"
        if not key.exists():
            self.process_seconds(*self.genpkey(variant, bits, key))
        library = next((self.openssl.parents[1] / "lib").glob("libcrypto.*"))
        return Side(partial(serving, self.reference, operation, library, key))

    def multiplier(self) -> Side:
        return Side(partial(serving, self.reference, "multiplier"))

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

    def gmp_power(self, bits: int) -> Side:
        """mpz_powm_sec, with the modulus and exponent of our `standard` key."""
        key = dict(re.findall(r"^(\w+) = (\w+)", self.key("standard", bits).read_text(), re.M))
        n, d = int(key["n"], 16), int(key["d"], 16)
        base = random.Random(1).randrange(n)
        numbers = [ctypes.byref(_Mpz()) for _ in range(5)]
        for number, value in zip(numbers, (0, base, d, n, pow(base, d, n)), strict=True):
            self.gmp["__gmpz_init_set_str"](number, f"{value:x}".encode(), 16)
        power, arguments = self.gmp["__gmpz_powm_sec"], numbers[:4]

        def turn(count: int) -> float:
            start = time.perf_counter()
            for _ in range(count):
                power(*arguments)
            return time.perf_counter() - start

        turn(1)
        if self.gmp["__gmpz_cmp"](numbers[0], numbers[4]) != 0:
            raise RsalabError("GMP gave a wrong power, so it was not called as intended.")
        return Side(lambda: nullcontext(turn))
