"""`serve` and `turns`, on Linux and under Wine."""

import json
import sys
from pathlib import Path

import pytest

WORK = ["--variant", "crt", "--bits", 512, "--op", "sign"]


def serving(program, *options):
    return [f"./{program.path.name}", "serve", *WORK, *options]


def test_serve_answers_each_count_with_its_seconds_and_a_checksum(any_rsabench, rsabench):
    ready, *answers = any_rsabench("serve", *WORK, input="3\r\n3\n").stdout.splitlines()
    assert ready.startswith("ready")
    seconds, results = zip(*map(str.split, answers), strict=True)
    assert all(float(each) > 0 for each in seconds) and len(set(results)) == 2
    assert results[-1] in rsabench("serve", *WORK, "--engine", "division", input="3\n3\n").stdout
    refused = any_rsabench("serve", *WORK, input="many\n", check=False)
    assert refused.returncode == 2 and "must be a count" in refused.stderr


def test_every_side_gets_its_turns(any_rsabench):
    sides = [(2, []), (2, ["--threads", 2]), (2, ["--seed", 5]), (3, [])]
    words = [w for count, more in sides for w in ("--", count, ".", *serving(any_rsabench, *more))]
    done = any_rsabench("turns", "--count", 7, "--pin", *words, cwd=any_rsabench.path.parent)
    totals = json.loads(done.stdout)
    assert [side["count"] for side in totals["sides"]] == [14, 14, 14, 21]
    assert all(0 <= side["lost_seconds"] < side["seconds"] for side in totals["sides"])
    results = [side["result"] for side in totals["sides"]]
    assert results[0] == results[1] and len(set(results)) == 3


SCRIPTED = """
import sys
print("ready", flush=True)
for turn, line in enumerate(sys.stdin):
    with open("order", "a") as order:
        order.write(sys.argv[1])
    print(0.021 if turn % 10 == 0 and sys.argv[1] == "b" else 0.001, "ff", flush=True)
"""


def test_the_order_is_random_a_stall_counts_and_the_warm_up_does_not(rsabench, tmp_path):
    words = [w for name in "ab" for w in ("--", 1, tmp_path, sys.executable, "-c", SCRIPTED, name)]
    steady, stalling = json.loads(rsabench("turns", "--count", 50, *words).stdout)["sides"]
    assert (steady["seconds"], steady["lost_seconds"]) == (0.05, 0)
    assert (stalling["seconds"], stalling["lost_seconds"]) == (0.15, 0.1)
    order = (tmp_path / "order").read_text()
    assert len(order) > 100
    assert {order[at : at + 2] for at in range(0, len(order), 2)} == {"ab", "ba"}


@pytest.mark.parametrize(
    ("side", "message"),
    [
        (["1", ".", "./nothing"], "nothing"),
        (["1", ".", "PROGRAM", "list"], "did not begin with the line 'ready'"),
        (["1", ".", "PROGRAM", "serve"], "ended before its turns did"),
        (["none", ".", "PROGRAM", "list"], "COUNT FOLDER PROGRAM"),
        (["1", "."], "COUNT FOLDER PROGRAM"),
        ([], "each side after a --"),
    ],
)
def test_a_bad_side_is_named(any_rsabench, side, message):
    words = [word.replace("PROGRAM", f"./{any_rsabench.path.name}") for word in side]
    done = any_rsabench(
        "turns", "--count", 3, "--", *words, check=False, cwd=any_rsabench.path.parent
    )
    assert done.returncode in (1, 2) and message in done.stderr and not done.stdout


def test_words_reach_a_side_as_they_were_given(any_rsabench):
    word = 'a "b" \\"c\\'
    side = [f"./{any_rsabench.path.name}", word]
    done = any_rsabench(
        "turns", "--count", 1, "--", 1, ".", *side, check=False, cwd=any_rsabench.path.parent
    )
    assert f"unknown command '{word}'" in done.stderr


OFF_CORE = """
import os, sys, time
print("ready", flush=True)
for line in sys.stdin:
    began = time.perf_counter()
    if sys.argv[1] == "sleeps":
        time.sleep(0.05)
    else:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        if (rival := os.fork()) == 0:
            while True:
                pass
        used = time.process_time()
        while time.process_time() - used < 0.03:
            pass
        os.kill(rival, 9)
    print(f"{time.perf_counter() - began:.9f} ff", flush=True)
"""


def test_waiting_for_the_core_is_told_from_sleeping(rsabench, tmp_path):
    if not Path("/proc/self/schedstat").exists():
        pytest.skip("this system does not tell how long a process waits for its core")
    sides = [
        ("--", 1, tmp_path, sys.executable, "-c", OFF_CORE, how) for how in ("sleeps", "shares")
    ]
    sleeps, shares = json.loads(rsabench("turns", "--count", 4, *sides[0], *sides[1]).stdout)[
        "sides"
    ]
    # A wait before its own clock starts is booked too, and only the driver's clock holds that.
    assert sleeps["wall_seconds"] - sleeps["waited_seconds"] >= 4 * 0.05
    assert shares["waited_seconds"] > 0
    assert shares["seconds"] - shares["waited_seconds"] >= 4 * 0.03
