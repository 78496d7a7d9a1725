"""The keys of a `kind: inventory` target."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_serializer

from rsalab.config.matrix import OneOrMore
from rsalab.config.section import ConfigPath, Section


class InventorySpec(Section):
    kind: Literal["inventory"]
    path: OneOrMore[ConfigPath] = Field(
        description="An Ansible inventory: a file or a folder, or a list that is read as one."
    )
    limit: str | None = Field(default=None, description="An Ansible pattern that selects hosts.")
    vault_password_file: ConfigPath | None = Field(
        default=None, description="A file, or a script, that gives the vault's password."
    )
    quiet: bool = Field(
        default=False, description="Stop the hosts' background work, as root or administrator."
    )

    @field_serializer("path", when_used="json")
    def _one_path_is_no_list(self, paths: list[Path]) -> str | list[str]:
        return str(paths[0]) if len(paths) == 1 else list(map(str, paths))
