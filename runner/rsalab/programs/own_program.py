"""A program of the user's own, from the config's `programs`."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from rsalab.config.model import Config
from rsalab.config.program_specs import CommandSpec
from rsalab.config.variables import as_stored
from rsalab.errors import InputError
from rsalab.platforms import Platform
from rsalab.programs.base import Support
from rsalab.programs.own_files import files_of
from rsalab.programs.protocol import ProtocolProgram
from rsalab.tools.python import stage_python, staged_python
from rsalab_analysis.runs.cell import Cell
from rsalab_analysis.runs.manifest import EngineRecord
from rsalab_analysis.runs.operations import OPERATIONS
from rsalab_analysis.runs.schemes import SCHEMES

_PYTHONS = ("python3", "python")


class OwnProgram(ProtocolProgram):
    is_steady = is_ours = False

    def __init__(self, name: str, spec: CommandSpec, config: Config) -> None:
        super().__init__(name, config)
        self._spec, self.files = spec, files_of(config, name)
        self.variants, self.own_variants = [], []
        sizes = {bits for matrix in config.matrix for bits in matrix.bits}
        for variant in spec.variants:
            try:
                self.variants += (
                    [variant]
                    if variant in SCHEMES
                    else {self.rsabench.shape(variant, bits).variant for bits in sizes}
                )
            except InputError:
                self.variants.append(variant)
                self.own_variants.append(variant)
        if self.own_variants and not spec.operations:
            raise InputError(
                f"{config.place_of('programs', name)}: `{self.own_variants[0]}` is a variant of "
                "its own, so no check can tell which operations it has. List them under "
                "`operations`."
            )
        self.operations = spec.operations or OPERATIONS
        self.has_callers = spec.callers
        self._variables = {variable: self._value_of(variable) for variable in spec.env}
        stored = as_stored(spec.env)
        self.secrets = [self._variables[it] for it in stored if stored[it] is None]
        self.finds_warm_up, self.watch_seconds = spec.warm_up is None, spec.watch
        if spec.warm_up is not None:
            self.least_warm_up = spec.warm_up
        self.record = EngineRecord(
            program=name,
            timer="own clock",
            command=spec.pushed_command,
            env=stored or None,
            files=list(self.files),
        )

    def command(self, platform: Platform) -> list[str]:
        program, *rest = self._words(platform)
        if self._needs_our_python(platform):
            return [staged_python(platform), *rest]
        pushed = self._pushed_program(platform)
        return [f"./{pushed}" if pushed else program, *rest]

    def environment(self, platform: Platform, cell: Cell) -> dict[str, str]:
        return self._variables | super().environment(platform, cell)

    def support(self, cell: Cell) -> Support | str:
        if cell.callers > 1 and not self.has_callers:
            return f"{self.name} does not say `callers: true`"
        return super().support(cell)

    def why_not_for(self, platform: Platform) -> str | None:
        if not self._words(platform):
            return f"{self.name} has no command for {platform.os}"
        program = self._words(platform)[0]
        if self._pushed_program(platform):
            return None
        stem = program.removeprefix("./").removesuffix(".exe")
        if stem in self.files or f"{stem}.exe" in self.files:
            wanted = platform.executable(stem)
            return f"{self.name} has no build for {platform.os}: add `{wanted}` to its `files`"
        # Wine would run such a program as Linux does, and its figure would pass for Wine's.
        if platform.os == "windows" and program.startswith("/"):
            return f"`{program}` is not a Windows program"
        if platform.os != "windows" and PureWindowsPath(program).drive:
            return f"`{program}` is a Windows program"
        return None

    def stage(self, platform: Platform, folder: Path) -> Mapping[str, Path]:
        for name, source in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            # A copy, so that an edit during the run is not measured.
            shutil.copyfile(source, folder / name)
            (folder / name).chmod(0o755)  # a bundle and Windows keep no modes
        if self._needs_our_python(platform):
            stage_python(platform, folder)
        return {}

    def _words(self, platform: Platform) -> list[str]:
        commands = self._spec.commands
        return self._spec.pushed_words(commands.get(platform.os) or commands.get("", []))

    def _value_of(self, variable: str) -> str:
        value = self._spec.env[variable]
        if value is None and (value := os.environ.get(variable)) is None:
            raise InputError(
                f"{self.config.place_of('programs', self.name, 'env', variable)}: it has no value. "
                "A run keeps none that looks like a secret, nor a bundle one with a home path. "
                f"Set {variable} in your environment, and run this again."
            )
        return value

    def _needs_our_python(self, platform: Platform) -> bool:
        """Windows has none, or only a stub that opens its store."""
        return platform.os == "windows" and self._words(platform)[0] in _PYTHONS

    def _pushed_program(self, platform: Platform) -> str | None:
        """The file that the command's first word names on that platform, if it names one."""
        stem = self._words(platform)[0].removeprefix("./").removesuffix(".exe")
        is_batch_file = platform.os == "windows" and stem.lower().endswith((".bat", ".cmd"))
        name = stem if is_batch_file else platform.executable(stem)
        return name if name in self.files else None
