"""A stage: the folder of programs and keys that a target measures in. Each platform has one."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rsalab.config.model import Config
from rsalab.errors import InputError
from rsalab.platforms import Platform
from rsalab.tools.copies import Copier
from rsalab.tools.hyperfine import check_hyperfine, hyperfine_binary
from rsalab_analysis.files import file_sha256

# Puts a program's files in a stage, and gives those whose hashes a run records, by name.
Filler = Callable[[Platform, Path], Mapping[str, Path]]


@dataclass(frozen=True)
class Stage:
    folder: Path
    hashes: dict[str, str]
    timed: set[Path]  # the programs that have a hash, and the users' files at its top


def own_tool(config: Config, tool: str, platform: Platform, inside: str = "") -> Path | None:
    """What the config's `tools` names in place of ours. `inside` is the program in a folder."""
    name = platform.os if platform.arch == "x86_64" else str(platform)
    path: Path | None = getattr(config.tools, tool).get(name)
    if path and not (path / inside).is_file():
        raise InputError(
            f"{config.place_of('tools', tool, name)}: there is no {path / inside}. "
            "Correct the path."
        )
    return path


def check_timer(config: Config, platform: Platform, from_source: bool) -> None:
    """Raises if hyperfine cannot be had."""
    if not own_tool(config, "hyperfine", platform):
        check_hyperfine(platform, from_source)


def link(source: Path | str, destination: Path | str) -> None:
    try:
        os.link(Path(source).resolve(), destination)
    except OSError:
        shutil.copy2(source, destination)


def link_folder(source: Path, destination: Path) -> None:
    shutil.copytree(source, destination, copy_function=link, dirs_exist_ok=True)


class Stages:
    """Makes each stage on first request, under `root`."""

    def __init__(self, root: Path, config: Config, keys: Path, fillers: Sequence[Filler]) -> None:
        self._root, self._config, self._keys, self._fillers = root, config, keys, fillers
        self._made: dict[tuple[Platform, bool], Stage] = {}
        self._lock = threading.Lock()
        self.copier = Copier(root / "old-copies")

    def stage(self, platform: Platform, from_source: bool) -> Stage:
        with self._lock:
            if (platform, from_source) not in self._made:
                self._made[platform, from_source] = self._make(platform, from_source)
            return self._made[platform, from_source]

    def remove(self) -> None:
        shutil.rmtree(self._root, ignore_errors=True)

    def _make(self, platform: Platform, from_source: bool) -> Stage:
        folder = self._root / f"{platform}{'-built' if from_source else ''}"
        shutil.rmtree(folder, ignore_errors=True)  # a killed run leaves one
        if folder.exists():  # Windows cannot delete a program that is still running
            folder = Path(tempfile.mkdtemp(dir=self._root)) / folder.name
        shutil.copytree(self._keys, folder / "keys")
        own = own_tool(self._config, "hyperfine", platform)
        hyperfine = own or hyperfine_binary(platform, from_source)
        programs = {"hyperfine": folder / platform.executable("hyperfine")}
        link(hyperfine, programs["hyperfine"])
        for library in hyperfine.parent.glob("*.dll"):
            link(library, folder / library.name)
        of_the_timer = set(folder.iterdir())
        for fill in self._fillers:
            programs |= fill(platform, folder)
        hashes = {name: file_sha256(path) for name, path in programs.items()}
        files = {*programs.values(), *filter(Path.is_file, folder.iterdir())}
        return Stage(folder, hashes, files - of_the_timer)
