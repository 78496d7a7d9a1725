"""hyperfine and OpenSSL run on a machine that has nothing installed."""

import json
import os
import re
import shutil
import socket
import subprocess

import pytest

import support
from rsalab.errors import MissingToolError
from rsalab.platforms import LINUX, WINDOWS, Platform
from rsalab.tools import conda, hyperfine_crate
from rsalab.tools.cache import made_once
from rsalab.tools.hyperfine import HYPERFINE_VERSION, check_hyperfine, hyperfine_binary
from rsalab.tools.openssl import OPENSSL_VERSION, openssl_folder

PART_OF_WINDOWS = re.compile(
    r"api-ms-win-.*|(kernel32|advapi32|user32|ws2_32|crypt32|ntdll|msvcrt|userenv|shell32|ole32"
    r"|bcrypt|bcryptprimitives|cryptbase)\.dll"
)


@pytest.fixture
def offline(monkeypatch):
    """Sends every request to a port of our own, where nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        yield


def test_hyperfine_runs_alone_in_an_empty_environment(tmp_path):
    program = shutil.copy(hyperfine_binary(LINUX), tmp_path)
    said = subprocess.check_output([program, "--version"], env={}, text=True)
    assert said.split() == ["hyperfine", HYPERFINE_VERSION]


def test_hyperfine_times_a_program_under_wine(under_wine, wine_harness, tmp_path):
    hyperfine = under_wine(shutil.copy(hyperfine_binary(WINDOWS, from_source=True), tmp_path))
    shutil.copy(wine_harness.path, tmp_path)
    options = ["--shell=none", "--runs", "2", "--style", "none", "--export-json", "-"]
    done = hyperfine(*options, "./harness.exe facts", cwd=tmp_path)
    [result] = json.loads(done.stdout)["results"]
    assert result["exit_codes"] == [0, 0]
    assert min(result["times"]) >= 0.19  # `facts` samples the load for 0.2 s


def test_openssl_runs_from_any_folder_on_its_own_libraries(tmp_path):
    source = openssl_folder(LINUX)
    assert not any(path.is_symlink() for path in source.rglob("*"))
    folder = shutil.copytree(source, tmp_path / "dé placé")
    program = folder / "bin/openssl"
    said = subprocess.check_output([program, "version"], env={}, text=True)
    assert f"Library: OpenSSL {OPENSSL_VERSION}" in said
    loaded = subprocess.check_output([program], env={"LD_TRACE_LOADED_OBJECTS": "1"}, text=True)
    assert loaded.count(f"=> {folder}/") == 2


def test_windows_programs_bring_every_library_that_windows_lacks():
    """Running them under Wine would not show it, since Wine has a Visual C++ runtime built in."""
    objdump = support.require_tool("x86_64-w64-mingw32-objdump")
    for folder in (openssl_folder(WINDOWS) / "bin", hyperfine_binary(WINDOWS).parent):
        files = list(folder.iterdir())
        listing = subprocess.check_output([objdump, "-p", *files], text=True)
        needed = {name.lower() for name in re.findall(r"DLL Name: (\S+)", listing)}
        assert "kernel32.dll" in needed
        foreign = {name for name in needed if not PART_OF_WINDOWS.fullmatch(name)}
        assert foreign <= {file.name.lower() for file in files}


def test_a_warm_cache_needs_no_network(request):
    before = hyperfine_binary(LINUX), openssl_folder(LINUX)
    request.getfixturevalue("offline")
    check_hyperfine(LINUX)
    assert (hyperfine_binary(LINUX), openssl_folder(LINUX)) == before


def test_a_cold_cache_offline_says_what_to_do(offline, monkeypatch, tmp_path):
    monkeypatch.setenv("RSALAB_CACHE", str(tmp_path))
    with pytest.raises(MissingToolError, match="needs the internet") as caught:
        check_hyperfine(LINUX)
    assert str(tmp_path) in str(caught.value)


def test_a_package_that_does_not_exist_is_named(tmp_path):
    with pytest.raises(MissingToolError, match=r"offers no `openssl ==0\.0\.1` for linux-x86_64"):
        conda.unpack(LINUX, "openssl ==0.0.1", tmp_path)


def test_the_crate_build_needs_no_linker_from_the_system_unless_the_channel_has_none(monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert any("win-64" in name for name in hyperfine_crate.plan_crate_build(WINDOWS).packages)
    monkeypatch.setattr(hyperfine_crate, "_MINGW_PACKAGE", "gcc_impl_win-64 ==0.0.1")
    with pytest.raises(MissingToolError, match="apt-get install gcc-mingw-w64-x86-64"):
        hyperfine_crate.plan_crate_build(WINDOWS)


def test_the_crate_cannot_be_built_for_macos_elsewhere():
    with pytest.raises(MissingToolError, match="cannot be built on linux"):
        hyperfine_crate.plan_crate_build(Platform("macos", "aarch64"))


def test_the_cache_recovers_from_a_failure_a_kill_and_a_lost_file(monkeypatch, tmp_path):
    monkeypatch.setenv("RSALAB_CACHE", str(tmp_path))

    def fail(folder):
        (folder / "tool").write_text("half")
        raise MissingToolError("the download broke off")

    def fetch():
        return made_once("kind", "name", "tool", lambda folder: (folder / "tool").write_text("all"))

    with pytest.raises(MissingToolError):
        made_once("kind", "name", "tool", fail)
    (tmp_path / "kind/name.partial").mkdir()
    (tmp_path / "kind/name.partial/stray").touch()
    assert fetch().read_text() == "all"
    assert [path.name for path in fetch().parent.iterdir()] == ["tool"]
    fetch().unlink()
    assert fetch().read_text() == "all"
