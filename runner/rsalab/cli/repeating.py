"""An earlier run in place of a config, so that one command can measure it again for longer."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from rsalab.config.document import Origin
from rsalab.config.load import check_config, load_config
from rsalab.config.model import Config
from rsalab.config.overrides import apply_override
from rsalab.errors import InputError


def _was_measured_here(folder: Path) -> bool:
    """A bundle, even unpacked, has no log. Its programs run only under `reproduce`."""
    return (folder / "logs" / "run.log").is_file()


def config_or_run(source: str, overrides: Sequence[str]) -> Config:
    folder = Path(source)
    if not (folder / "manifest.json").is_file():
        return load_config(source, overrides)
    from rsalab_analysis.runs.folder import MANIFEST, read_manifest  # loads pandas

    if not _was_measured_here(folder):
        raise InputError(
            f"{folder} has no logs/run.log, so it is an import or came from a bundle. "
            "Name a config, or repeat a bundle with `rsalab reproduce`."
        )
    origin = Origin(str(folder / MANIFEST))
    data = read_manifest(folder).config.as_written()
    for override in overrides:
        data = apply_override(data, override, origin)
    return check_config(data, origin)


def source_for_terminal(folder: Path) -> str | None:
    """What `rsalab run` takes to repeat that run, quoted for a shell."""
    if not _was_measured_here(folder):
        return None
    text = folder.as_posix()
    return shlex.quote(f"./{text}" if text.startswith("-") else text)


def source_for_page(folder: Path) -> str | None:
    """A report gets published, so it names no folder above the current one."""
    real, here = folder.resolve(), Path.cwd().resolve()
    return source_for_terminal(real.relative_to(here)) if real.is_relative_to(here) else None
