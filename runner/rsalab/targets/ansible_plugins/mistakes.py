"""Finds the line of an inventory's mistake, without quoting it: it may hold a password.

Part of the listing process, and so imported only once Ansible's settings are in place.
"""

import bisect
import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.inventory.data import InventoryData
from ansible.inventory.manager import InventoryManager
from ansible.plugins.loader import inventory_loader

from rsalab.targets.ansible_plugins.host_names import ini_hosts, refusal, yaml_hosts
from rsalab.targets.ansible_plugins.loader import DecodingLoader, is_yaml
from rsalab.targets.ansible_plugins.pipes import piped

VAULT_ADVICE = (
    "it holds a vault that cannot be opened. Name the file with its password in "
    "`vault_password_file`."
)


class ListingError(Exception):
    """The message is safe to show."""


class ExplainingInventory(InventoryManager):  # type: ignore[misc]
    """Ansible only prints why a file failed, so a file that fails is read again here."""

    def __init__(self, loader: Any, sources: list[str]) -> None:
        self.decoding_loader = DecodingLoader(loader)
        super().__init__(loader=loader, sources=sources)

    def parse_source(self, source: str, cache: bool = False) -> Any:
        if Path(source).is_file():
            self.check_names(source)
        try:
            return super().parse_source(source, cache)
        except ListingError:
            raise
        except Exception as error:
            if not Path(source).is_file():
                raise
            raise ListingError(self.why_unparsed(source)) from error

    def check_names(self, source: str) -> None:
        try:
            text = self.decoding_loader.get_text_file_contents(source)
        except Exception:
            return  # parsing will fail too, and be explained
        if text.startswith("#!") or "\0" in text or source.endswith(".toml"):
            return
        groups = None
        if is_yaml(source) or not Path(source).suffix:
            with contextlib.suppress(Exception):
                groups = self.decoding_loader.load(text, source)
        if isinstance(groups, Mapping) and all(
            isinstance(group, Mapping | None) for group in groups.values()
        ):
            refused, lines = refusal(yaml_hosts(groups)), list(enumerate(text.splitlines(), 1))
        else:
            lines = [] if is_yaml(source) else list(ini_hosts(text))
            refused = refusal(name for _, name in lines)
        if refused:
            name, reason = refused
            places = (f"line {number} of " for number, line in lines if name in line)
            raise ListingError(f"{next(places, '')}{source} {reason}")

    def why_unparsed(self, source: str) -> str:
        try:
            text = self.decoding_loader.get_text_file_contents(source)
            if "rsalab_ini" not in constants.INVENTORY_ENABLED or is_yaml(source):
                self.decoding_loader.load(text, source)
            elif line := _failing_ini_line(text.splitlines(), self.decoding_loader):
                return _unparsed(f"line {line} of {source}")
        except Exception as error:
            return explain(error)
        return _unparsed(source)


def explain(error: BaseException) -> str:
    if is_vault_error(error):
        return VAULT_ADVICE
    origins: list[Any] = [getattr(cause, "obj", None) for cause in _causes(error)]
    places = [f"line {o.line_num} of {o.path}" for o in origins if getattr(o, "line_num", None)]
    return _unparsed(places[-1] if places else "it")


def is_vault_error(error: BaseException) -> bool:
    names = (kind.__name__ for cause in _causes(error) for kind in type(cause).__mro__)
    return any("Vault" in name for name in names)


def _unparsed(place: str) -> str:
    return f"Ansible cannot parse {place}. `ansible-inventory --list -i FILE` says more."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        # The YAML plugin wraps an error as an argument.
        inner = next((item for item in error.args if isinstance(item, BaseException)), None)
        error = error.__cause__ or error.__context__ or inner


def _failing_ini_line(lines: list[str], loader: Any) -> int | None:
    """The INI plugin names no line: it is the last of the shortest start that fails alike."""

    def complaint(count: int) -> str | None:
        try:
            start = piped("\n".join(lines[:count]))
            inventory_loader.get("ansible.builtin.ini").parse(InventoryData(), loader, start)
        except Exception as error:
            return str(error.__cause__ or error)
        return None

    whole = complaint(len(lines))
    if whole is None:
        return None
    return bisect.bisect_left(range(len(lines)), True, key=lambda count: complaint(count) == whole)
