"""What the user says of the files: which belong together, and what they leave unsaid."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rsalab_analysis.errors import InputError, suggestion
from rsalab_analysis.importing.reading import ARCHITECTURES, MAX_PROCESSES, SYSTEMS

MAX_FILES = 2000
MAX_NAME_LENGTH = 64
MAX_CPU_LENGTH = 200

_MOST_PRIMES = 5  # OpenSSL's own limit


@dataclass
class Group:
    """The files of one target."""

    name: str
    named: bool  # by the user, and not after its file
    files: list[Path] = field(default_factory=list)
    system: dict[str, str] = field(default_factory=dict)
    cpu: str | None = None
    primes: int | None = None
    processes: int | None = None


@dataclass(frozen=True)
class Request:
    files: Sequence[str]  # each FILE or NAME=FILE
    name: str | None = None
    # Each of these is VALUE, for all targets, or NAME=VALUE.
    os: Sequence[str] = ()
    arch: Sequence[str] = ()
    primes: Sequence[str] = ()
    processes: Sequence[str] = ()
    # Names of targets.
    wine: Sequence[str] = ()
    emulated: Sequence[str] = ()
    runs: str | None = None  # what several runs in one file are: "repeats" or "separate"
    commands: Sequence[tuple[str, str]] = ()
    cpu: Sequence[str] = ()  # as `os`


def groups_of(request: Request) -> list[Group]:
    if len(request.files) > MAX_FILES:
        raise InputError(f"That is over the limit of {MAX_FILES} files. Import them in parts.")
    groups = _grouped(request)
    for group, value in _per_target(groups, "--os", request.os):
        group.system["os"] = _one_of("--os", value, SYSTEMS)
    for group, value in _per_target(groups, "--arch", request.arch):
        group.system["arch"] = _one_of("--arch", value, ARCHITECTURES)
    for group, value in _per_target(groups, "--cpu", request.cpu):
        group.cpu = _cpu_model(value)
    for group, value in _per_target(groups, "--primes", request.primes):
        group.primes = whole_number("--primes", value, 2, _MOST_PRIMES)
    for group, value in _per_target(groups, "--processes", request.processes):
        group.processes = whole_number("--processes", value, 1, MAX_PROCESSES)
    for mark, names in (("wine", request.wine), ("emulated", request.emulated)):
        for name in names:
            _group_named(groups, f"--{mark}", name).system[mark] = "yes"
    return list(groups.values())


def whole_number(what: str, text: str, least: int, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text.strip()) or not least <= int(text) <= most:
        raise InputError(f"{what}: `{text[:40]}` is not a whole number from {least} to {most}.")
    return int(text)


def _grouped(request: Request) -> dict[str, Group]:
    entries = [_name_and_path(argument, request.name) for argument in request.files]
    default_name = _default_names([path for name, path in entries if name is None])
    groups: dict[str, Group] = {}
    for given, path in entries:
        name = _checked_name(given if given is not None else default_name(path))
        if name in groups and not (given and groups[name].named):
            raise InputError(
                f"{groups[name].files[0]} and {path} would both be called `{name}`. Write each as "
                "NAME=FILE: with one name if they are from one machine, or else with two."
            )
        groups.setdefault(name, Group(name, named=given is not None)).files.append(path)
    return groups


def _name_and_path(argument: str, name_of_all: str | None) -> tuple[str | None, Path]:
    name, _, file = argument.partition("=")
    if not file or re.search(r"[/\\]", name) or Path(argument).exists():
        return name_of_all, Path(argument)
    return name, Path(file).expanduser()  # not every shell expands a ~ after a =


def _default_names(paths: list[Path]) -> Callable[[Path], str]:
    """A file's stem, or where stems clash, as in linux/speed.txt, its folder's name too."""
    stems = Counter(path.stem for path in paths)

    def name(path: Path) -> str:
        full = path.stem if stems[path.stem] == 1 else f"{path.absolute().parent.name}-{path.stem}"
        return full[:MAX_NAME_LENGTH]

    return name


def _checked_name(name: str) -> str:
    if not 0 < len(name.strip()) <= MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(
            f"{name[:80]!r} cannot name a target. "
            f"Write NAME=FILE, with a name of 1 to {MAX_NAME_LENGTH} printable characters."
        )
    return name.strip()


def _cpu_model(text: str) -> str:
    model = " ".join(text.split())
    if not 0 < len(model) <= MAX_CPU_LENGTH or not model.isprintable():
        raise InputError(f"--cpu: give the model's name, in 1 to {MAX_CPU_LENGTH} characters.")
    return model


def _per_target(
    groups: dict[str, Group], option: str, settings: Sequence[str]
) -> list[tuple[Group, str]]:
    """Values for all targets come first, so that one for a single target wins."""
    general = [text for text in settings if "=" not in text]
    if len(set(general)) > 1:
        raise InputError(f"{option} has two values for all targets. Write {option} NAME=VALUE.")
    specific = [text.rpartition("=") for text in settings if "=" in text]
    return [(group, value) for value in general for group in groups.values()] + [
        (_group_named(groups, option, name), value) for name, _, value in specific
    ]


def _group_named(groups: dict[str, Group], option: str, name: str) -> Group:
    if name not in groups:
        raise InputError(f"{option}: no target is called `{name}`. {suggestion(name, groups)}")
    return groups[name]


def _one_of(option: str, value: str, valid: dict[str, str]) -> str:
    if value.strip().lower() not in valid:
        raise InputError(f"{option}: `{value}` is not known. {suggestion(value, valid)}")
    return valid[value.strip().lower()]
