"""`serve` and `turns`, on Linux and under Wine."""

import json
import sys
from pathlib import Path

import pytest

from rsalab.platforms import WINDOWS
from rsalab.tools.python import python_folder

WORK = ["--variant", "crt", "--bits", 512, "--op", "sign"]


def serving(program, *options):
    return [f"./{program.path.name}", "serve", *WORK, *options]


def test_serve_answers_each_count_with_its_seconds_and_a_checksum(any_rsabench, rsabench):
    ready, *answers = any_rsabench("serve", *WORK, input="3\r\n3\n").stdout.splitlines()
    assert ready.startswith("ready")
    seconds, results = zip(*map(str.split, answers), strict=True)
    assert all(float(each) > 0 for each in seconds) and len(set(results)) == 2
    assert results[-1] in rsabench("serve", *WORK, "--engine", "division", input="3\n3\n").stdout
    assert results[-1] == json.loads(rsabench("run", *WORK, "--count", 6).stdout)["checksum"]
    refused = any_rsabench("serve", *WORK, input="many\n", check=False)
    assert refused.returncode == 2 and "must be a count" in refused.stderr


def test_every_side_gets_its_turns(any_rsabench):
    sides = [(2, []), (2, ["--threads", 2]), (2, ["--seed", 5]), (3, [])]
    words = [w for count, more in sides for w in ("--", count, ".", *serving(any_rsabench, *more))]
    done = any_rsabench("turns", "--count", 7, "--pin", *words, cwd=any_rsabench.path.parent)
    totals = json.loads(done.stdout)
    assert [side["count"] for side in totals["sides"]] == [14, 14, 14, 21]
    assert all(0 <= side["lost_seconds"] < side["confirmed_seconds"] for side in totals["sides"])
    results = [side["result"] for side in totals["sides"]]
    assert results[0] == results[1] and len(set(results)) == 3


SCRIPTED = """
import sys, time
print("ready", flush=True)
for turn, line in enumerate(sys.stdin):
    with open("order", "a") as order:
        order.write(sys.argv[1])
    time.sleep(0.05 * (turn % 10 == 0 and sys.argv[1] == "b"))
    print(0.001, "ff", flush=True)
"""


def test_the_order_is_random_a_hidden_stall_counts_and_the_warm_up_does_not(rsabench, tmp_path):
    words = [w for name in "ab" for w in ("--", 1, tmp_path, sys.executable, "-c", SCRIPTED, name)]
    steady, stalling = json.loads(rsabench("turns", "--count", 50, *words).stdout)["sides"]
    assert steady["seconds"] == stalling["seconds"] == 0.05  # which hides the stalls
    assert stalling["confirmed_seconds"] >= 5 * 0.05 and stalling["lost_seconds"] >= 4 * 0.05
    order = (tmp_path / "order").read_text()
    assert len(order) == 102
    assert {order[at : at + 2] for at in range(0, len(order), 2)} == {"ab", "ba"}


def test_a_burst_always_follows_another_sides(rsabench, tmp_path):
    words = [w for name in "ac" for w in ("--", 1, tmp_path, sys.executable, "-c", SCRIPTED, name)]
    rsabench("turns", "--count", 60, "--burst", 2, *words)
    assert (tmp_path / "order").read_text()[2:] in ("aacc" * 30, "ccaa" * 30)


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
    assert shares["wall_seconds"] - shares["waited_seconds"] >= 4 * 0.03


TICKING = """
import os, sys, threading, time
def tick():
    while True:
        with open("ticks", "a") as ticks:
            ticks.write(".")
        time.sleep(0.001)
if sys.argv[1] == "thread":
    threading.Thread(target=tick, daemon=True).start()
elif sys.argv[1] == "process" and (helper := os.fork()) == 0:
    os.close(1), os.close(2)
    tick()
print("ready", flush=True)
most = 0
for turn, line in enumerate(sys.stdin):
    time.sleep(0.02)
    before = os.path.getsize("ticks")
    time.sleep(0.03)
    most = max(most, os.path.getsize("ticks") - before) if turn else 0
    print(0.05, most, flush=True)
if sys.argv[1] == "process":
    os.kill(helper, 9)
"""


@pytest.mark.parametrize("helper", ["thread", "process"])
def test_a_side_s_helper_works_in_its_own_turns_alone(rsabench, tmp_path, helper):
    (tmp_path / "ticks").touch()
    words = [
        w for it in (helper, "none") for w in ("--", 1, tmp_path, sys.executable, "-c", TICKING, it)
    ]
    helped, watching = json.loads(rsabench("turns", "--count", 4, *words).stdout)["sides"]
    assert int(helped["result"]) > 0 and watching["result"] == "0"
    assert helped["other_threads_share"] > 0.1 > watching["other_threads_share"]


def test_a_side_is_suspended_on_windows_too(rsabench_wine, tmp_path):
    python = python_folder(WINDOWS) / "python.exe"
    (tmp_path / "ticks").touch()
    (tmp_path / "side.py").write_text(TICKING)
    words = [w for it in ("thread", "none") for w in ("--", 1, ".", f"Z:{python}", "side.py", it)]
    done = rsabench_wine("turns", "--count", 4, *words, cwd=tmp_path)
    helped, watching = json.loads(done.stdout)["sides"]
    assert int(helped["result"]) > 0 and watching["result"] == "0"


def test_a_long_turn_is_cut_into_slices_and_a_short_side_spreads_its_turns(rsabench, tmp_path):
    keygen = [rsabench.path, "serve", "--variant", "crt", "--bits", 2048, "--op", "keygen"]
    sliced = ["--", "--slice", 1, "--untimed", 0, 8, ".", *keygen]
    first, second = json.loads(rsabench("turns", "--count", 1, "--pin", *sliced, *sliced).stdout)[
        "sides"
    ]
    whole = json.loads(rsabench("run", *keygen[2:], "--count", 8).stdout)
    assert first["result"] == second["result"] == whole["checksum"]
    # Its own clock ran on through the other's slices, and is not believed.
    assert 0 < first["seconds"] <= first["wall_seconds"]

    side = [1, tmp_path, sys.executable, "-c", SCRIPTED]
    plain = ["--untimed", 0]
    rsabench(
        "turns",
        "--count",
        9,
        "--",
        *plain,
        *side,
        "a",
        "--",
        *plain,
        "--turns",
        3,
        "--every",
        3,
        *side,
        "c",
    )
    order = (tmp_path / "order").read_text()
    assert [sorted(order[at : at + 4]) for at in (0, 4, 8)] == [list("aaac")] * 3
