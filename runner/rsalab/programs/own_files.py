"""The files of users' programs: which they are, and the run's own copies of them."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from rsalab.config.model import Config
from rsalab.config.program_specs import CommandSpec
from rsalab.config.section import NO_PRIVATE_KEYS
from rsalab.errors import InputError
from rsalab_analysis.files import file_sha256, size_text
from rsalab_analysis.runs.folder import is_clutter
from rsalab_analysis.runs.program_files import (
    MAX_PROGRAM_BYTES,
    MAX_PROGRAM_FILES,
    PROGRAMS,
    is_portable_name,
    write_program_files,
)

# What rsalab itself puts at the top of a stage.
_TAKEN = re.compile(r"(rsabench|hyperfine)(\.exe)?|keys|counts|openssl|python|libraries")
_KEY_STORES = (".p12", ".pfx", ".p8", ".pk8", ".jks", ".keystore", ".ppk")
# Armour with a body, since a program that reads PEM may well hold the heading alone.
_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[\"'+,])*"
    rb"(?:Proc-Type:|[A-Za-z0-9+/]{40})"
    rb"|\A\x30\x82..\x02\x01[\x00\x01](?:\x02[\x41\x81\x82]|\x30\x0d\x06\x09\x2a\x86\x48)"  # DER
    rb"|PuTTY-User-Key-File-\d: ",
    re.DOTALL,
)


def own_programs(config: Config) -> dict[str, CommandSpec]:
    """Those that the matrix measures."""
    specs = config.measured_programs.items()
    return {name: spec for name, spec in specs if isinstance(spec, CommandSpec)}


def _walk(source: Path, name: str) -> Iterator[tuple[str, Path]]:
    if not source.is_dir():
        yield name, source
        return
    for entry in sorted(source.iterdir()):
        is_litter = entry.name.startswith(".") or entry.name == "__pycache__"
        if not (is_litter or is_clutter(entry.name) or (entry.is_symlink() and entry.is_dir())):
            yield from _walk(entry, f"{name}/{entry.name}".removeprefix("./"))


def _holds_private_key(path: Path) -> bool:
    data = path.read_bytes()
    forms = data, data.replace(b"\0", b"")  # the second for UTF-16
    return path.suffix.lower() in _KEY_STORES or any(map(_PRIVATE_KEY.search, forms))


def _problem(name: str, path: Path) -> str | None:
    if not path.is_file():
        return f"there is no file {path}. Correct the path, which starts at the config's folder."
    if not is_portable_name(name):
        return f"{name!r} is not a name that every system allows. Rename it."
    if _TAKEN.fullmatch(top := name.split("/")[0].lower()):
        return f"rsalab itself pushes a file or folder named `{top}`. Rename yours."
    if path.stat().st_size <= MAX_PROGRAM_BYTES and _holds_private_key(path):
        return f"{path} holds a private key. {NO_PRIVATE_KEYS} Take it out of `files`."
    return None


def _refuse_too_much(files: int, size: int, place: str) -> None:
    if files > MAX_PROGRAM_FILES or size > MAX_PROGRAM_BYTES:
        raise InputError(
            f"{place}: the programs may have {MAX_PROGRAM_FILES:,} files and "
            f"{size_text(MAX_PROGRAM_BYTES)} in all. Install the rest on the targets."
        )


def files_of(config: Config, program: str) -> dict[str, Path]:
    """By their names on a target. Raises InputError unless all can be pushed."""
    spec, files, size = own_programs(config)[program], dict[str, Path](), 0
    for position, entry in enumerate(spec.files):
        place = config.place_of("programs", program, "files", position)
        for name, path in _walk(spec.source_of(entry), spec.pushed_name(entry)):
            if problem := _problem(name, path):
                raise InputError(f"{place}: {problem}")
            if files.setdefault(name, path) != path:
                raise InputError(f"{place}: two files would be pushed as {name}. Rename one.")
            size += path.stat().st_size
            _refuse_too_much(len(files), size, place)
    for word in spec.pushed_command:
        is_left_behind = not Path(word).is_absolute() and spec.source_of(word).is_file()
        if is_left_behind and spec.pushed_name(word) not in files:
            raise InputError(
                f"{config.place_of('programs', program, 'command')}: {word} would not be pushed "
                f"to the targets. Add it to `files`."
            )
    return files


def all_files(config: Config) -> dict[str, Path]:
    """Of all programs, which share one folder on a target."""
    found: dict[str, tuple[str, Path]] = {}
    for program in own_programs(config):
        for name, path in files_of(config, program).items():
            if found.setdefault(name.lower(), (name, path)) != (name, path):
                raise InputError(
                    f"{config.place_of('programs', program, 'files')}: two files would be pushed "
                    f"as {name}. Keep them in two folders beside the config, as old/{name} and "
                    f"new/{name}."
                )
    size = sum(path.stat().st_size for _, path in found.values())
    _refuse_too_much(len(found), size, config.place_of("programs"))
    return dict(found.values())


def keep_copies(config: Config, run: Path) -> dict[str, str]:
    """Copies them into a run's folder, and gives their hashes."""
    files = {name: source.read_bytes() for name, source in all_files(config).items()}
    write_program_files(run, files)
    return {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}


def refuse_changed_files(config: Config, run: Path, hashes: dict[str, str]) -> None:
    """Neither the originals, where they still exist, nor the copies may differ."""
    originals = {
        name: path
        for spec in own_programs(config).values()
        for entry in spec.files
        for name, path in _walk(spec.source_of(entry), spec.pushed_name(entry))
    }
    for name, sha256 in hashes.items():
        copy, original = run / PROGRAMS / name, originals.get(name)
        if not copy.is_file() or file_sha256(copy) != sha256:
            raise InputError(f"{copy} is not the file that this run began with. Restore it.")
        if original and original.is_file() and file_sha256(original) != sha256:
            raise InputError(
                f"{original} has changed since this run began, so new samples would not be "
                f"comparable. Put back the run's copy, {copy}, or start a new run."
            )


def with_files_in(config: Config, folder: Path) -> Config:
    """The config, with its programs taken from copies in that folder."""
    moved = {name: spec.pushed_to(folder.absolute()) for name, spec in own_programs(config).items()}
    return config.model_copy(update={"programs": config.programs | moved})
