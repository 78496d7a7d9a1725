"""The programs that a bundle names. They are a stranger's, so none runs without leave."""

import shlex
from pathlib import Path

from rsalab.config.model import Config
from rsalab.config.program_specs import CommandSpec, LibrarySpec
from rsalab.errors import InputError
from rsalab_analysis.files import size_text
from rsalab_analysis.runs.bundle.contents import Bundle
from rsalab_analysis.runs.program_files import PROGRAMS, write_program_files


def _risky(config: Config, ours: Config | None) -> dict[str, LibrarySpec | CommandSpec]:
    """A library by name or version is our own driver, on what we fetch."""
    return {
        name: spec
        for name, spec in config.measured_programs.items()
        if (isinstance(spec, CommandSpec) or spec.path) and not (ours and name in ours.programs)
    }


def listing(bundle: Bundle, config: Config, ours: Config | None) -> list[str]:
    """Lines that show all that would be run; none if that is only rsalab's own."""
    commands = [
        f"  {name} runs: {shlex.join(spec.command)}"
        if isinstance(spec, CommandSpec)
        else f"  {name} loads {spec.library} from this machine's folder {str(spec.path)!r}"
        for name, spec in _risky(config, ours).items()
    ]
    files = [
        f"  {PROGRAMS}/{name} ({size_text(len(data))})" for name, data in bundle.programs.items()
    ]
    return commands and ["Its programs:", *commands, *["Their files:"] * bool(files), *files]


def with_bundled_files(bundle: Bundle, config: Config, ours: Config | None, folder: Path) -> Config:
    """Unpacks them into `folder`. A bundle cannot name a file of ours to be pushed."""
    write_program_files(folder, bundle.programs)
    programs = dict(config.programs)
    for name, spec in _risky(config, ours).items():
        if isinstance(spec, LibrarySpec):
            if spec.path and not spec.path.is_dir():
                raise InputError(
                    f"The bundle's {name} is {spec.library} from a folder that this machine lacks. "
                    f"Give your own `{name}` under `programs` in a config, and name that with --on."
                )
            continue
        if strays := [file for file in spec.files if file not in bundle.programs or file[0] == "~"]:
            raise InputError(
                f"The bundle's {name} needs {strays[0]!r}, which the bundle does not hold. "
                "Use a file that `rsalab bundle` wrote."
            )
        programs[name] = spec.model_copy(update={"folder": folder / PROGRAMS})
    return config.model_copy(update={"programs": programs})
