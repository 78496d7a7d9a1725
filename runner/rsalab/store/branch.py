"""Keeps a folder of runs on a branch of a git remote, which never loses a run.

The runs go through an index of their own, so the checkout's branch and index are never touched.
"""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from rsalab.errors import InputError, MissingToolError, RsalabError
from rsalab_analysis.regressions.thinned import FIGURES, THINNED_AWAY

_NO_SUCH_BRANCH = 2  # of `git ls-remote --exit-code`
_NOT_KEPT = ("*/**/keys/**", "*/**/logs/**", "**/.*", "**/.*/**")
_SETTINGS = ("user.name=rsalab", "user.email=rsalab@localhost", "core.autocrlf=false")


class GitError(RsalabError):
    def __init__(self, command: str, answer: subprocess.CompletedProcess[bytes]) -> None:
        said = answer.stderr.decode(errors="replace").strip()
        super().__init__(f"`git {command}` failed:\n{said}")
        self.status = answer.returncode


@dataclass(frozen=True)
class _Git:
    folder: Path | None = None
    environment: dict[str, str] | None = None

    def __call__(self, *words: str, feed: str = "") -> str:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        answer = subprocess.run(
            ["git", *settings, *words],
            cwd=self.folder,
            env=self.environment,
            input=os.fsencode(feed),
            capture_output=True,
        )
        if answer.returncode:
            raise GitError(words[0], answer)
        return os.fsdecode(answer.stdout).removesuffix("\n")


class HistoryBranch:
    """A branch of a remote, reached from the git checkout that holds the current folder."""

    def __init__(self, remote: str, name: str) -> None:
        if not shutil.which("git"):
            raise MissingToolError("git is not installed: get it from https://git-scm.com.")
        self._git = _Git()
        self._remote, self._ref = remote, f"refs/heads/{name}"
        self._copy = f"refs/rsalab/{name}"
        try:
            self._git_dir = self._git("rev-parse", "--absolute-git-dir")
        except GitError as error:
            raise InputError(f"Run this inside a git checkout. {error}") from None
        try:
            self._git("check-ref-format", self._ref)
        except GitError:
            raise InputError(f"git does not allow {name!r} as the name of a branch.") from None

    def fetch(self, folder: Path) -> int:
        """Adds the branch's files to the folder, overwriting none. Returns how many."""
        with self._index(folder, self._tip()) as git:
            return _restore(git, folder)

    def keep(self, folder: Path) -> int:
        """Fetches, then pushes what is new, without keys or logs. Returns how many files."""
        tip = self._tip()
        with self._index(folder, tip) as git:
            _restore(git, folder)
            before = git("write-tree")
            excluded = [f":(exclude,glob){pattern}" for pattern in _NOT_KEPT]
            git("add", "--force", "--ignore-removal", "--", ".", *excluded)
            names = git("ls-files", "-z").split("\0")
            thinned = _thinned_away(names, set(names).__contains__)
            git("update-index", "--force-remove", "-z", "--stdin", feed=_listed(thinned))
            tree = git("write-tree")
        if tree == before:
            return 0
        message = f"Add the runs up to {datetime.now(UTC):%Y%m%d-%H%M%S}"
        commit = self._git("commit-tree", *(["-p", tip] if tip else []), "-m", message, tree)
        try:
            self._git("push", "--quiet", "--", self._remote, f"{commit}:{self._ref}")
        except GitError as error:
            raise RsalabError(f"The runs are still in {folder}; try again. {error}") from None
        return self._git("diff-tree", "-r", "--name-only", "-z", before, tree).count("\0")

    def _tip(self) -> str | None:
        """None only if the remote says that it has no such branch: an outage starts no history."""
        try:
            self._git("ls-remote", "--exit-code", "--", self._remote, self._ref)
        except GitError as error:
            if error.status == _NO_SUCH_BRANCH:
                return None
            raise
        self._git("fetch", "--quiet", "--", self._remote, f"+{self._ref}:{self._copy}")
        return self._git("rev-parse", "--verify", self._copy)

    @contextlib.contextmanager
    def _index(self, folder: Path, tip: str | None) -> Iterator[_Git]:
        """git with the folder as its work tree, and a new index that holds the tip's files."""
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="rsalab-") as scratch:
            places = {
                "GIT_DIR": self._git_dir,
                "GIT_WORK_TREE": str(folder.resolve()),
                "GIT_INDEX_FILE": str(Path(scratch, "index")),
            }
            git = _Git(folder, os.environ | places)
            git("read-tree", tip or "--empty")
            yield git


def _thinned_away(names: Sequence[str], exists: Callable[[str], bool]) -> list[str]:
    """The files that a run's figures have replaced."""
    return [
        name
        for name, path in zip(names, map(PurePosixPath, names), strict=True)
        if path.name in THINNED_AWAY and exists(str(path.with_name(FIGURES)))
    ]


def _listed(names: Iterable[str]) -> str:
    return "".join(f"{name}\0" for name in names)


def _restore(git: _Git, folder: Path) -> int:
    absent = git("ls-files", "--deleted", "-z").split("\0")[:-1]
    wanted = set(absent).difference(_thinned_away(absent, lambda name: (folder / name).exists()))
    git("checkout-index", "-z", "--stdin", feed=_listed(wanted))
    return len(wanted)
