"""Entries of the cache: made once, whole or not at all, and made again if they are damaged.

Beside each entry is a record of its files' SHA-256. The first release kept none.
"""

import errno
import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from rsalab.console import note
from rsalab.errors import RsalabError
from rsalab.locations import cache_dir, cache_root
from rsalab.tools.executables import looks_whole
from rsalab_analysis.files import file_sha256, rename_patiently, write_atomically

RECORD_FORMAT = 1

_RECORD_SUFFIX = ".hashes.json"
_PROGRAM_KINDS = ("rsabench", "hyperfine", "openssl", "drivers", "go", "java", "python")
# As the C library, Zig and Windows say it.
_FULL_DISK = re.compile(r"No ?space ?left|Disk ?quota|not enough space", re.IGNORECASE)


def digest(*parts: str | bytes) -> str:
    """A SHA-256 of the parts in which their boundaries count."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8, "big") + data)
    return hasher.hexdigest()


def cached_file(kind: str, name: str, file: str) -> Path:
    """Where `made_once` keeps that file, whether or not it is there yet."""
    return cache_dir(kind) / name / file


def made_once(
    kind: str, name: str, file: str, fill: Callable[[Path], None], needs: Sequence[str] = ()
) -> Path:
    """The path of the program `file` in a folder that `fill` fills.

    `needs` has a glob for each other file that must be whole. Concurrent callers wait for the
    first.
    """
    folder = cache_dir(kind) / name
    patterns = (file, *needs)
    if not _is_usable(folder, patterns):
        with _lock(folder):
            if not _is_usable(folder, patterns):
                _make(folder, fill, patterns)
    wanted = folder / file
    if not os.access(wanted, os.X_OK):  # some ways of copying a cache lose the mode
        with suppress(OSError):
            wanted.chmod(wanted.stat().st_mode | 0o111)
    return wanted


def cached_bytes(path: Path, make: Callable[[], bytes]) -> bytes:
    """The content of a file of the cache. `make` must give the same bytes every time."""
    with suppress(FileNotFoundError):
        data = path.read_bytes()
        if _recorded(path) == {path.name: hashlib.sha256(data).hexdigest()}:
            return data
    data = make()
    write_atomically(path, data)
    _record(path, [path])
    return data


def remove_damaged() -> list[str]:
    """Checks the programs and keys, and names those that the next run will have to make again."""
    removed = []
    for folder in _program_folders():
        if _is_damaged(folder):
            with _lock(folder):
                if _is_damaged(folder):  # another rsalab may have been making it again
                    shutil.rmtree(folder)
                    removed.append(folder)
    for key in sorted(cache_root().glob("keys/*/*/*.key")):
        if _is_damaged(key):
            key.unlink(missing_ok=True)
            removed.append(key)
    return [entry.relative_to(cache_root()).as_posix() for entry in removed]


def recorded_entries() -> Iterator[Path]:
    """Each entry that has a record of ours, and then that record."""
    for record in cache_root().glob(f"*/*{_RECORD_SUFFIX}"):
        entry = Path(str(record).removesuffix(_RECORD_SUFFIX))
        if record.is_file() and record.name != _RECORD_SUFFIX and _recorded(entry):
            yield from (entry, Path(f"{entry}.partial"), record)


def _program_folders() -> Iterator[Path]:
    for kind in _PROGRAM_KINDS:
        entries = sorted(cache_root().glob(f"{kind}/*"))
        yield from (entry for entry in entries if entry.is_dir() and entry.suffix != ".partial")


def _lock(folder: Path) -> FileLock:
    return FileLock(f"{folder}.lock")


def _make(folder: Path, fill: Callable[[Path], None], patterns: Sequence[str]) -> None:
    if folder.exists():
        note(f"{folder} is damaged, and will be made again.")
    partial = Path(f"{folder}.partial")
    shutil.rmtree(partial, ignore_errors=True)  # a killed run leaves one
    partial.mkdir()
    try:
        fill(partial)
        shutil.rmtree(folder, ignore_errors=True)
        rename_patiently(partial, folder)
        _record(folder, _matching(folder, patterns))
    except (OSError, RsalabError) as error:
        if not _FULL_DISK.search(str(error)):
            raise
        # A compiler's or generator's own words would hide the cause.
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent)) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _matching(folder: Path, patterns: Sequence[str]) -> list[Path]:
    return [file for pattern in patterns for file in folder.glob(pattern) if file.is_file()]


def _is_usable(folder: Path, patterns: Sequence[str]) -> bool:
    """An entry with no record may have taken minutes to build. If it looks whole, it gets one."""
    if not all(any(folder.glob(pattern)) for pattern in patterns):
        return False
    if hashes := _recorded(folder):
        return _match(folder.parent, hashes)
    files = _matching(folder, patterns)
    if not all(map(looks_whole, files)):
        return False
    with suppress(OSError):  # a cache may be shared read-only
        _record(folder, files)
    return True


def _is_damaged(entry: Path) -> bool:
    if hashes := _recorded(entry):
        return entry.exists() and not _match(entry.parent, hashes)
    return not all(looks_whole(file) for file in entry.rglob("*") if file.is_file())


def _match(parent: Path, hashes: dict[str, str]) -> bool:
    try:
        return all(file_sha256(parent / name) == sha256 for name, sha256 in hashes.items())
    except FileNotFoundError:
        return False


def _record(entry: Path, files: Iterable[Path]) -> None:
    hashes = {file.relative_to(entry.parent).as_posix(): file_sha256(file) for file in files}
    record = {"format": RECORD_FORMAT, "sha256": hashes}
    write_atomically(Path(f"{entry}{_RECORD_SUFFIX}"), json.dumps(record))


def _recorded(entry: Path) -> dict[str, str]:
    """Empty if the record is absent, damaged or of another format."""
    with suppress(FileNotFoundError, ValueError):
        match json.loads(Path(f"{entry}{_RECORD_SUFFIX}").read_bytes()):
            case {"format": version, "sha256": dict(hashes)} if version == RECORD_FORMAT:
                return hashes
    return {}
