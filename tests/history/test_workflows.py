"""The nightly job only calls make targets, so they run here, against a repository on disk."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from rsalab.cli import main
from rsalab.config.load import load_config
from support import ROOT, require_tool, rsalab


def test_the_workflows_pass_actionlint():
    workflows = sorted((ROOT / ".github" / "workflows").glob("*.yml"))
    result = subprocess.run(
        [require_tool("actionlint"), *workflows], capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (0, "")


def git(folder, *arguments):
    return subprocess.check_output([require_tool("git"), "-C", folder, *arguments], text=True)


def make(folder, *arguments):
    installed = ["READY=", f"RSALAB={shlex.quote(sys.executable)} -m rsalab"]
    command = [require_tool("make"), "-f", ROOT / "Makefile", *installed, *arguments]
    environment = os.environ | {"MAKEFLAGS": ""}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture
def runner(tmp_path):
    """Makes a fresh checkout that holds one new run, as each night's job has."""
    git(tmp_path, "init", "--quiet", "--bare", "remote")

    def checkout(name):
        git(tmp_path, "init", "--quiet", name)
        git(tmp_path / name, "remote", "add", "origin", tmp_path / "remote")
        for file in ("manifest.json", ".lock", "keys/a.key", "logs/a.log"):
            path = tmp_path / name / "history" / name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(name)
        return tmp_path / name

    return checkout


def test_the_history_grows_from_night_to_night(runner, tmp_path):
    first, second = runner("first"), runner("second night")
    for checkout in (first, second, second):
        result = make(checkout, "history-keep")
        assert result.returncode == 0, result.stderr
    remote = tmp_path / "remote"
    kept = git(remote, "ls-tree", "-r", "--name-only", "nightly-history").splitlines()
    assert kept == ["first/manifest.json", "second night/manifest.json"]
    assert git(remote, "rev-list", "--count", "nightly-history") == "2\n"
    assert (second / "history" / "first" / "manifest.json").read_text() == "first"
    assert git(second, "ls-files") == ""


def test_a_remote_that_is_out_of_reach_starts_no_new_history(runner, tmp_path):
    checkout = runner("first")
    (tmp_path / "remote").rename(tmp_path / "gone")
    assert make(checkout, "history-fetch").returncode != 0
    result = rsalab("store", "keep", "history", cwd=checkout)
    assert result.returncode == 1
    assert "`git ls-remote` failed" in result.stderr


def test_a_branch_of_the_first_release_is_fetched_and_extended(runner, tmp_path):
    remote, checkout = tmp_path / "remote", runner("new")
    sample = ROOT / "tests" / "samples" / "history-branch-1.bundle"
    git(remote, "fetch", "--quiet", sample, "nightly-history:results")
    released = git(remote, "rev-parse", "results")
    git(checkout, "remote", "rename", "origin", "lab")
    (checkout / "history").rename(checkout / "my runs")
    variables = ("HISTORY=my runs", "HISTORY_REMOTE=lab", "HISTORY_BRANCH=results")

    assert make(checkout, "history-fetch", *variables).returncode == 0
    for file in ("manifest.json", "samples.jsonl"):
        original = (sample.parent / "run-format-1" / file).read_bytes()
        assert (checkout / "my runs" / "night" / file).read_bytes() == original
    assert make(checkout, "history-keep", *variables).returncode == 0
    assert git(remote, "rev-parse", "results^") == released
    assert git(remote, "diff", "--name-status", "results^", "results") == "A\tnew/manifest.json\n"


def test_nothing_is_overwritten_removed_or_leaked(runner, tmp_path):
    checkout = runner("first")
    history = checkout / "history"
    for file in ("é/study/manifest.json", "é/study/keys/a.key", "é/study/logs/a", "é/.part/a"):
        (history / file).parent.mkdir(parents=True, exist_ok=True)
        (history / file).write_bytes(b"line\r\n")
    git(checkout, "config", "core.autocrlf", "input")
    assert "Pushed 2 file" in rsalab("store", "keep", "history", cwd=checkout).stderr

    (history / "é/study/manifest.json").unlink()
    (history / "first/manifest.json").write_text("resumed")
    assert "Pushed 1 file" in rsalab("store", "keep", history, cwd=history / "first").stderr
    assert (history / "first/manifest.json").read_text() == "resumed"
    assert (history / "é/study/manifest.json").read_bytes() == b"line\r\n"
    kept = git(tmp_path / "remote", "ls-tree", "-rz", "--name-only", "nightly-history")
    assert kept == "first/manifest.json\0é/study/manifest.json\0"


def test_a_thinned_run_stays_thin_on_the_branch_and_in_every_checkout(runner, tmp_path):
    first, second = runner("first"), runner("second")
    assert rsalab("store", "keep", "history", cwd=first).returncode == 0
    (first / "history/first/manifest.json").rename(first / "history/first/figures.json")
    assert rsalab("store", "keep", "history", cwd=first).returncode == 0
    assert rsalab("store", "fetch", "history", cwd=second).returncode == 0
    for checkout in (first, second):
        assert [path.name for path in checkout.glob("history/first/*.json")] == ["figures.json"]


def test_the_recipes_name_real_commands_and_options():
    text = (ROOT / "docs" / "nightly.md").read_text(encoding="utf-8")
    calls = re.findall(r"rsalab ((?:store )?\w+)([^\n`;&|]*)", text)
    assert len(calls) > 10
    for name, rest in calls:
        command = main
        for word in name.split():
            command = command.get_command(None, word)
        known = {spelling for option in command.params for spelling in option.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= known


def recipe(first_line):
    text = (ROOT / "docs" / "nightly.md").read_text(encoding="utf-8")
    return re.search(rf"{re.escape(first_line)}\n.*?(?=```)", text, re.DOTALL)[0]


def test_the_recipe_for_an_upgrade_is_a_valid_config(tmp_path):
    (tmp_path / "upgrade.yaml").write_text(recipe("# upgrade.yaml"), encoding="utf-8")
    assert list(load_config(tmp_path / "upgrade.yaml").programs) == ["old", "new"]


def test_a_push_that_lost_a_race_is_not_forced(runner, tmp_path):
    first, late = runner("first"), runner("late")
    assert rsalab("store", "keep", "history", cwd=first).returncode == 0
    winner = git(tmp_path / "remote", "rev-parse", "nightly-history")
    # It reads the remote as it was before the first push.
    git(tmp_path, "init", "--quiet", "--bare", "before")
    git(late, "remote", "set-url", "origin", tmp_path / "before")
    git(late, "remote", "set-url", "--push", "origin", tmp_path / "remote")
    result = rsalab("store", "keep", "history", cwd=late)
    assert result.returncode == 1
    assert "try again" in result.stderr
    assert git(tmp_path / "remote", "rev-parse", "nightly-history") == winner


def test_bad_input_is_named(runner, tmp_path):
    outside = rsalab("store", "fetch", "history", cwd=tmp_path)
    assert (outside.returncode, "inside a git checkout" in outside.stderr) == (2, True)
    misnamed = rsalab("store", "keep", "history", "--branch", "a:b", cwd=runner("first"))
    assert (misnamed.returncode, "name of a branch" in misnamed.stderr) == (2, True)


def test_the_summary_reaches_the_job_page(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "summary.md").write_text("## Fine\n")
    make(tmp_path, "nightly-summary", "GITHUB_STEP_SUMMARY=page.md")
    assert (tmp_path / "page.md").read_text() == "## Fine\n"
