"""The product as it is shipped: a wheel, and the manual."""

import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import rsalab
import support
from rsalab.cli import COMMANDS, main
from rsalab.config.load import load_config
from rsalab.config.model import Config

PAGES = [support.ROOT / "README.md", *sorted((support.ROOT / "docs").glob("*.md"))]


def test_the_wheel_works_outside_the_checkout(tmp_path):
    def call(*command, **options):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    uv, prefix = support.require_tool("uv"), tmp_path / "préfixe à part"
    call(uv, "build", "--wheel", "--out-dir", "dist", support.ROOT)
    call(uv, "venv", "--python", sys.executable, prefix)
    call(uv, "pip", "install", "--python", prefix, *tmp_path.glob("dist/*.whl"))
    command = prefix / "bin" / "rsalab"
    quicker = ["--target", "here", "--set", "rounds=2", "--set", "seconds_per_sample=0.01"]
    report = call(command, "run", "quick", *quicker).splitlines()[-1]
    assert report.startswith(str(tmp_path)) and len(rsalab.load_run(report).throughput) == 12
    assert rsalab.load_run(report).manifest["commit"] is None
    listing = (
        "from rsalab.locations import shipped as s; print(s('vagrant'), s('playbooks'), sep='\\n')"
    )
    vagrant, playbooks = call(prefix / "bin" / "python", "-c", listing).splitlines()
    assert vagrant.startswith(str(prefix))
    assert Path(vagrant, "Vagrantfile").exists() and Path(playbooks, "provision.yml").exists()
    support.require_tool("vagrant")
    assert call(command, "vm", "status", "offline").startswith("debian: ")


def test_version_and_citation_agree():
    assert support.rsalab("--version").stdout == f"rsalab, version {version('rsalab')}\n"
    assert YAML(typ="safe").load(support.ROOT / "CITATION.cff")["version"] == version("rsalab")


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_is_in_the_manual(name):
    assert f"rsalab {name}" in main.get_command(None, name).help
    assert f"`rsalab {name}" in (support.ROOT / "docs/commands.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("repr", "reproduce"), ("run all-", "all-variants"), ("run --ou", "--out")],
)
def test_shell_completion(typed, offered):
    asked = {
        "_RSALAB_COMPLETE": "bash_complete",
        "COMP_WORDS": f"rsalab {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert support.rsalab(env=os.environ | asked).stdout == f"plain,{offered}\n"


def test_every_key_of_the_config_is_in_the_manual():
    page = (support.ROOT / "docs/config.md").read_text(encoding="utf-8")
    assert [key for key in Config.model_fields if f"| `{key}` |" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_whole_configs_load(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    for block in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        if "targets:" in block and "matrix:" in block:
            (tmp_path / "example.yaml").write_text(block, encoding="utf-8")
            assert load_config(tmp_path / "example.yaml").targets
