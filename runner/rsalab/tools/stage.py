"""The folder of programs and keys that a target measures in, one for each platform."""

import os
import shutil
import threading
from pathlib import Path

from rsalab.config.model import Config
from rsalab.config.target_specs import TargetSpec
from rsalab.errors import InputError
from rsalab.platforms import WINDOWS, Platform, this_platform
from rsalab.tools.build import build_rsabench
from rsalab.tools.hyperfine import check_hyperfine, hyperfine_binary
from rsalab.tools.openssl import openssl_folder
from rsalab_analysis.files import file_sha256

_PROGRAMS = {"rsabench": "rsabench", "hyperfine": "hyperfine", "openssl": "openssl/bin/openssl"}


def _own_tool(config: Config, tool: str, platform: Platform) -> Path | None:
    name = platform.os if platform.arch == "x86_64" else str(platform)
    path: Path | None = getattr(config.tools, tool).get(name)
    if path is None:
        return None
    program = path if tool == "hyperfine" else path / "bin" / platform.executable(tool)
    if not program.is_file():
        raise InputError(
            f"{config.place_of('tools', tool, name)}: there is no {program}. Correct the path."
        )
    return path


def check_tools(config: Config, spec: TargetSpec) -> None:
    """Raises if hyperfine cannot be had. An inventory's platforms are not known this early."""
    if spec.kind == "inventory":
        return
    if spec.kind == "vagrant":
        platform = Platform(spec.os, this_platform().arch)
    else:
        platform = WINDOWS if spec.kind == "wine" else this_platform()
    _own_tool(config, "openssl", platform)
    if not _own_tool(config, "hyperfine", platform):
        check_hyperfine(platform, for_wine=spec.kind == "wine")


def _link(source: Path | str, destination: Path | str) -> None:
    try:
        os.link(Path(source).resolve(), destination)
    except OSError:
        shutil.copy2(source, destination)


class Stages:
    """Makes each platform's folder on first request, under `root`."""

    def __init__(self, root: Path, config: Config, keys: Path, with_openssl: bool) -> None:
        self._root, self._config, self._keys = root, config, keys
        self._with_openssl = with_openssl
        self._made: set[Path] = set()
        self._lock = threading.Lock()

    def folder(self, platform: Platform, for_wine: bool = False) -> Path:
        folder = self._root / f"{platform}{'-wine' if for_wine else ''}"
        with self._lock:
            if folder not in self._made:
                self._fill(folder, platform, for_wine)
                self._made.add(folder)
        return folder

    def hashes(self, platform: Platform, for_wine: bool) -> dict[str, str]:
        folder = self.folder(platform, for_wine)
        programs = {name: folder / platform.executable(at) for name, at in _PROGRAMS.items()}
        return {name: file_sha256(path) for name, path in programs.items() if path.exists()}

    def remove(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)

    def _fill(self, folder: Path, platform: Platform, for_wine: bool) -> None:
        shutil.rmtree(folder, ignore_errors=True)  # a killed run leaves one
        folder.mkdir(parents=True)
        _link(build_rsabench(platform), folder / platform.executable("rsabench"))
        hyperfine = _own_tool(self._config, "hyperfine", platform) or hyperfine_binary(
            platform, for_wine=for_wine
        )
        _link(hyperfine, folder / platform.executable("hyperfine"))
        for library in hyperfine.parent.glob("*.dll"):
            _link(library, folder / library.name)
        if self._with_openssl:
            openssl = _own_tool(self._config, "openssl", platform) or openssl_folder(platform)
            shutil.copytree(openssl, folder / "openssl", copy_function=_link)
        shutil.copytree(self._keys, folder / "keys")
