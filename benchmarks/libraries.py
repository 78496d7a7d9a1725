"""Our drivers against each library's own benchmark: `openssl speed`, and `go test -bench`.

    python -m benchmarks.libraries [libcrypto] [go] [--rounds N]

The two sides take turns on one core, and the round is the unit of each 95% interval. A goal is met
only if the whole interval meets it. The exit status is 1 unless every goal is met. For Linux.
"""

import argparse
import inspect
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, chdir, nullcontext
from functools import partial
from pathlib import Path

from rsalab.config.load import load_config
from rsalab.config.program_specs import LibraryName, LibrarySpec
from rsalab.errors import RsalabError
from rsalab.platforms import this_platform
from rsalab.programs.base import Work
from rsalab.programs.keys import key_name, pem_name
from rsalab.programs.libraries import library_program
from rsalab.programs.local_rsabench import LocalRsabench
from rsalab.programs.openssl_speed import read_speed
from rsalab.targets.base import JobResult
from rsalab.tools.cache import made_once
from rsalab.tools.go import GO_VERSION, run_go
from rsalab.tools.openssl import OPENSSL_VERSION, openssl_folder
from rsalab_analysis.runs.cell import Cell

from .peers.ratios import Row
from .peers.turns import Side, Turn, serving, take_turns

SIZES = (2048, 3072)
OPENSSL_TOLERANCE, GO_TOLERANCE = 0.05, 0.10
SLICE_SECONDS = 0.01
SPEED_SECONDS = 2  # of which it runs for half; it prints its time to 0.01 s
GO_TURN_SECONDS, GO_ROUND_SECONDS = 0.1, 0.5
GO_BENCHMARKS = {
    "sign": "BenchmarkSignPKCS1v15",
    "verify": "BenchmarkVerifyPKCS1v15",
    "decrypt-oaep": "BenchmarkDecryptOAEP",
}


def make_keys(rsabench: LocalRsabench) -> None:
    Path("keys").mkdir()
    for bits in SIZES:
        key = Path("keys", key_name("crt", bits))
        rsabench.call(["keygen", "--variant", "crt", "--bits", bits, "--out", key])
        Path("keys", pem_name("crt", bits)).write_text(rsabench.call(["export", "--key", key]))


def our_command(library: LibraryName, bits: int, operation: str) -> list[str]:
    """As a run would start it, in the current folder."""
    program = library_program(library, LibrarySpec(library=library), load_config("libraries"))
    if not Path("libraries", library).exists():
        program.stage(this_platform(), Path.cwd())
    program.use_keys(Path("keys"))
    work = Work(Cell("crt", library, 1, bits, operation), count=1, seed=1)
    return program.serving_command(this_platform(), work)


def beside_speed(bits: int, ours: Mapping[str, Turn]) -> dict[str, float]:
    """By operation, our speed over that of one `openssl speed`, which is stopped for our turns.

    Without -elapsed it divides by its CPU time, so the stops do not count.
    """
    counts = {name: max(1, round(SLICE_SECONDS / (turn(20) / 20))) for name, turn in ours.items()}
    done: Counter[str] = Counter()
    seconds = dict.fromkeys(ours, 0.0)
    program = openssl_folder(this_platform()) / "bin" / "openssl"
    command = [str(program), "speed", "-mr", "-seconds", str(SPEED_SECONDS), f"rsa{bits}"]
    said = ""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as speed:
        assert speed.stderr
        try:
            while not re.search(r"\+R2:.*\n", said) and speed.poll() is None:
                speed.send_signal(signal.SIGCONT)
                time.sleep(SLICE_SECONDS)
                speed.send_signal(signal.SIGSTOP)
                if select.select([speed.stderr], [], [], 0)[0]:
                    said += os.read(speed.stderr.fileno(), 4096).decode()
                operation = "verify" if "+R1:" in said else "sign"
                seconds[operation] += ours[operation](counts[operation])
                done[operation] += counts[operation]
        finally:
            speed.kill()
    ratios = {}
    for operation in ours:
        count, taken = read_speed(
            JobResult(0, "", said), Cell("crt", "openssl", 1, bits, operation)
        )
        ratios[operation] = (done[operation] / seconds[operation]) / (count / taken)
    return ratios


def against_openssl_speed(rounds: int) -> Iterator[Row]:
    """The speed of `libcrypto` over that of `openssl speed` of the same build. We also hash the
    message, and it does not."""
    for bits in SIZES:
        commands = {name: our_command("libcrypto", bits, name) for name in ("sign", "verify")}
        found = []
        for _ in range(rounds):
            with ExitStack() as stack:
                ours = {name: stack.enter_context(serving(*it)) for name, it in commands.items()}
                found.append(beside_speed(bits, ours))
        for operation in commands:
            ratios = [each[operation] for each in found]
            yield Row.of(
                f"{bits} {operation}", ratios, 1 - OPENSSL_TOLERANCE, 1 + OPENSSL_TOLERANCE
            )


def go_tests() -> Path:
    """The tests of crypto/rsa, built as our driver is."""
    here = this_platform()

    def fill(folder: Path) -> None:
        run_go(here, GO_VERSION, folder, "test", "-c", "-trimpath", "-vet=off", "crypto/rsa")

    return made_once("drivers", f"{here}-go-{GO_VERSION}-tests", "rsa.test", fill)


def go_turn(program: Path, benchmark: str, count: int) -> float:
    options = {
        "run": "^$",
        "bench": f"^{benchmark}$/^2048$",
        "skip": f"{benchmark}/2048/noprecomp",
        "benchtime": f"{count}x",
        "cpu": "1",
    }
    words = [f"-test.{name}={value}" for name, value in options.items()]
    said = subprocess.check_output([program, *words], text=True)
    [nanoseconds] = re.findall(r"([\d.]+) ns/op", said)
    return float(nanoseconds) * 1e-9 * count


def go_benchmark(program: Path, benchmark: str) -> AbstractContextManager[Turn]:
    return nullcontext(partial(go_turn, program, benchmark))


def against_go_test(rounds: int) -> Iterator[Row]:
    """The speed of `go` over that of Go's own benchmark. We also hash the message, and it does
    not."""
    program = go_tests()
    for operation, benchmark in GO_BENCHMARKS.items():
        sides = {
            "ours": Side(partial(serving, *our_command("go", 2048, operation)), unit=10),
            "theirs": Side(partial(go_benchmark, program, benchmark), unit=10),
        }
        seconds = take_turns(sides, rounds, GO_ROUND_SECONDS, GO_TURN_SECONDS)
        ratios = seconds["theirs"] / seconds["ours"]
        yield Row.of(f"2048 {operation}", ratios, 1 - GO_TOLERANCE, 1 + GO_TOLERANCE)


SECTIONS = {"libcrypto": against_openssl_speed, "go": against_go_test}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--rounds", type=int, default=7)
    given = parser.parse_args()
    if not set(given.sections) <= set(SECTIONS):
        parser.error(f"the sections are {', '.join(SECTIONS)}")
    if given.rounds < 2:
        parser.error("--rounds must be 2 or more")

    rsabench, all_met = LocalRsabench(), True
    print(rsabench.ask("facts").get("cpu_model", "An unknown CPU"))
    print(f"OpenSSL {OPENSSL_VERSION}, Go {GO_VERSION}, {given.rounds} rounds.")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        make_keys(rsabench)
        for measure in map(SECTIONS.__getitem__, given.sections or SECTIONS):
            print(f"\n{inspect.getdoc(measure)}\n")
            print("| Case | Ratio | 95% interval | Goal | Verdict |\n|---|--:|---|---|---|")
            for row in measure(given.rounds):
                print(row, flush=True)
                all_met &= row.verdict == "met"
    return 0 if all_met else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RsalabError as error:
        sys.exit(str(error))
