"""hyperfine's exports, of rsabench and of other programs."""

import json

import pytest

from rsalab.errors import InputError
from rsalab_analysis.runs.cell import Cell

GENRSA = ("openssl genrsa *", "engine=genrsa variant=crt bits={size} operation=keygen count=1")
RUN = "./rsabench run --variant crt --bits 2048 --op sign --count"


def export(*results):
    return json.dumps(
        {
            "results": [
                {"command": command, "mean": sum(times) / len(times), "times": times, **dict(more)}
                for command, times, *more in results
            ]
        }
    )


def test_another_program_must_be_described(imported, sample, rates):
    with pytest.raises(InputError, match="--command 'openssl genrsa 2048'"):
        imported(sample("hyperfine.json"))
    [target] = imported(sample("hyperfine.json").encode("utf-16"), commands=[GENRSA])
    assert {s.cell for s in target.samples} == {Cell("crt", "genrsa", 1, 2048, "keygen")}
    assert rates(target) == {(2048, "keygen"): [10, 5, 3.333]}
    assert {s.peak_rss for s in target.samples} == {None}
    assert any("include the program's start-up" in note for note in target.notes)


def test_start_up_is_subtracted_where_it_was_timed(imported, rates):
    [target] = imported(export((f"{RUN} 100", [1.1, 1.2, 2.1]), (f"{RUN} 0", [0.1, 0.2])))
    assert rates(target) == {(2048, "sign"): [100, 100, 50]}


def test_several_exports_give_one_sample_each(imported, rates):
    first, second = export((f"{RUN} 100", [1, 3])), export((f"{RUN} 100", [4, 4, 4]))
    assert rates(imported(first, second, name="x")[0]) == {(2048, "sign"): [50, 25]}


def test_exports_pasted_into_a_message(imported, rates):
    first, second = (export((f"{RUN} 100", [seconds])) for seconds in (1, 2))
    text = f"I got {{this}}:\n```json\n{first}\n```\nand then\n{second}\nThanks!"
    assert rates(imported(text, runs="repeats")[0]) == {(2048, "sign"): [100, 50]}


def test_an_export_with_only_a_mean_is_one_sample(imported, rates):
    text = json.dumps({"results": [{"command": f"{RUN} 100", "mean": 2, "stddev": 0.1}]})
    assert rates(imported(text)[0]) == {(2048, "sign"): [50]}


def test_the_options_of_rsabench_are_read(imported):
    command = (
        r'"C:\my tools\rsabench.exe" run --op=verify --engine lanes --portable --pin '
        "--threads 2 --variant Multiprime-3 --count 8 --bits 1024"
    )
    [target] = imported(export((command, [1])))
    assert target.samples[0].cell == Cell("multiprime-3", "lanes-portable", 2, 1024, "verify")
    assert target.record.os == "windows"


def test_wine_and_native_commands_are_never_one_target(imported):
    wine = RUN.replace("./rsabench", "wine ./rsabench.exe")
    text = export((f"{RUN} 9", [1]), (f"{wine} 9", [2]))
    with pytest.raises(InputError, match="not one target"):
        imported(text, runs="repeats")
    assert [target.record.wine for target in imported(text, runs="separate")] == [False, True]


def test_failed_and_skipped_commands_give_no_figure(imported, rates):
    failed = (f"{RUN.replace('sign', 'verify')} 9", [0.001], ("exit_codes", [2]))
    text = export((f"{RUN} 9", [1]), failed, ("sleep 1", [1]))
    [target] = imported(text, commands=[("sleep*", "skip")])
    assert rates(target) == {(2048, "sign"): [9]}
    assert any("its command failed" in note for note in target.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (export((f"{RUN} 9 && sleep 1", [1])), "does not say what"),
        (export((f"{RUN} 9", [0.0])), "too short"),
        (export((f"{RUN} 9", [1]), (f"{RUN} 0", [2])), "no longer than its start-up"),
        (export((f"{RUN} 9", [1]), (f"/old{RUN[1:]} 9", [2])), "--runs"),
        (export((f"{RUN} 9", [-1])), "results.0.mean"),
        (export((f"{RUN} 9", [float("nan")])), "finite"),
        (export((f"{RUN} 9", [1]))[:-9], "line 1 column"),
        ('{"results": []}', "at least 1"),
        ('{"results": [], "results": []}', "appears twice"),
        ('{"results": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_what_cannot_be_trusted_is_refused(imported, text, message):
    with pytest.raises(InputError, match=message):
        imported(text)


@pytest.mark.parametrize(
    ("told", "message"),
    [
        (("genrsa", GENRSA[1]), "matches no whole command"),
        (("*", "engine=x bits=2048"), "no variant or operation or count"),
        (("*", GENRSA[1].replace("{size}", "{bits}")), "It has: size"),
        (("*", GENRSA[1].replace("keygen", "keygne")), "Did you mean `keygen`"),
        (("*", GENRSA[1].replace("count", "cuont")), "Did you mean `count`"),
        (("*", GENRSA[1].replace("genrsa", "=SUM(A1)")), "is not a name"),
    ],
)
def test_a_wrong_description_is_refused(imported, sample, told, message):
    with pytest.raises(InputError, match=message):
        imported(sample("hyperfine.json"), commands=[told])
