"""The `targets` key: where to measure."""

import re
import unicodedata
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from rsalab.config.document import plain_key
from rsalab.config.inventory_spec import InventorySpec
from rsalab.config.section import Section, mistake
from rsalab.config.vagrant_spec import VagrantSpec
from rsalab_analysis.errors import suggestion

KINDS = ("local", "wine", "wsl", "vagrant", "inventory")
MAX_TARGETS = 200
MAX_NAME_LENGTH = 100


class LocalSpec(Section):
    """This machine."""

    kind: Literal["local"]


class WineSpec(Section):
    """The Windows programs under Wine, on this machine."""

    kind: Literal["wine"]
    optional: bool = Field(False, description="Leave it out where it cannot run.")


class WslSpec(Section):
    """The other system of a Windows machine with WSL 2: Linux from Windows, Windows from WSL."""

    kind: Literal["wsl"]
    optional: bool = Field(False, description="Leave it out where it cannot run.")
    distribution: str | None = Field(
        None, max_length=MAX_NAME_LENGTH, description="From Windows: not WSL's default Linux."
    )

    @field_validator("distribution")
    @classmethod
    def _is_a_distribution_name(cls, name: str | None) -> str | None:
        # wsl.exe takes no quotes round it.
        if name is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name):
            raise ValueError("use a name that `wsl --list` shows, such as Ubuntu-24.04.")
        return name


def _with_known_kind(spec: Any) -> Any:
    if isinstance(spec, str):  # `here: local` is short for `here: {kind: local}`
        spec = {"kind": spec}
    if not isinstance(spec, dict):
        return spec
    folded = {plain_key(str(key)): value for key, value in spec.items()}
    if folded.get("kind") is None:
        raise mistake("kind", f"this key is required. Use one of: {', '.join(KINDS)}.")
    kind = str(folded["kind"]).strip().lower()
    if kind not in KINDS:
        raise mistake("kind", f"`{kind}` is not a kind of target. {suggestion(kind, KINDS)}")
    return folded | {"kind": kind}


def printable_name(name: str) -> str:
    has_control = any(unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") for each in name)
    if not name.strip() or len(name) > MAX_NAME_LENGTH or has_control:
        raise ValueError(f"use a name of 1 to {MAX_NAME_LENGTH} printable characters.")
    return name


Name = Annotated[str, AfterValidator(printable_name)]
TargetSpec = Annotated[
    LocalSpec | WineSpec | WslSpec | VagrantSpec | InventorySpec,
    Field(discriminator="kind"),
    BeforeValidator(_with_known_kind),
]
TargetSpecs = Annotated[dict[Name, TargetSpec], Field(min_length=1, max_length=MAX_TARGETS)]


def targets_here() -> dict[str, TargetSpec]:
    """This machine, and its other system and Wine where it has them."""
    return {
        "here": LocalSpec(kind="local"),
        "wsl": WslSpec(kind="wsl", optional=True),
        "wine": WineSpec(kind="wine", optional=True),
    }
