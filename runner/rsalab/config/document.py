"""YAML to plain data, with the line of every key, within limits.

Scalars stay the text that was typed, so a target named `no` or `10` keeps its name, and the
schema alone decides what is a number.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import Node, ScalarNode, SequenceNode

from rsalab.errors import InputError

MAX_DEPTH = 12
MAX_VALUES = 5_000  # counted with every alias written out
_TOO_DEEP = f"nested over {MAX_DEPTH} deep. Check the brackets."
_NULLS = ("", "~", "null", "Null", "NULL")

KeyPath = tuple[str | int, ...]


def plain_key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _folded(path: KeyPath) -> KeyPath:
    return tuple(plain_key(part) if isinstance(part, str) else part for part in path)


@dataclass
class Origin:
    """Where each value of a config came from."""

    source: str
    places: dict[KeyPath, str] = field(default_factory=dict)

    def record(self, path: KeyPath, place: str) -> None:
        self.places[_folded(path)] = place

    def forget_under(self, path: KeyPath) -> None:
        prefix = _folded(path)
        self.places = {at: place for at, place in self.places.items() if at[: len(path)] != prefix}

    def describe(self, path: KeyPath) -> str:
        """`file, line 3: matrix.bits`, from the nearest key that was written."""
        written: KeyPath = ()
        shown: list[str] = []
        for part in path:
            if (longer := _folded((*written, part))) in self.places:
                written = longer
            if isinstance(part, str):
                shown.append(part)
        place = self.places.get(written, self.source)
        return f"{place}: {'.'.join(shown)}" if shown else place


class _Tree:
    """Writes ruamel's nodes out as lists and dicts. An alias is the node of its anchor."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._values = 0

    def _place(self, node: Node) -> str:
        return f"{self._origin.source}, line {node.start_mark.line + 1}"

    def document(self, roots: Iterable[Node]) -> Any:
        found = None
        for root in roots:
            place = self._place(root)
            value = self._value(root, (), ())
            if value is not None and found is not None:
                raise InputError(f"{place}: a second document begins. Keep one config to a file.")
            if value is not None:
                found = value
                self._origin.record((), place)
        return found

    def _value(self, node: Node, path: KeyPath, parents: tuple[Node, ...]) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            section = parents[1] if len(parents) > 1 else node  # a deeper one may be an anchor's
            raise InputError(
                f"{self._place(section)}: the config has over {MAX_VALUES:,} values once its "
                "aliases are written out. Make it smaller."
            )
        if node in parents:
            raise InputError(f"{self._place(node)}: {_no_anchor(node.anchor)}")
        if len(path) > MAX_DEPTH:
            raise InputError(f"{self._place(node)}: {_TOO_DEEP}")
        if isinstance(node, ScalarNode):
            return None if not node.style and node.value in _NULLS else node.value
        read = self._sequence if isinstance(node, SequenceNode) else self._mapping
        return read(node, path, (*parents, node))

    def _sequence(self, node: Node, path: KeyPath, parents: tuple[Node, ...]) -> list[Any]:
        items = []
        for number, item in enumerate(node.value):
            self._origin.record((*path, number), self._place(item))
            items.append(self._value(item, (*path, number), parents))
        return items

    def _mapping(self, node: Node, path: KeyPath, parents: tuple[Node, ...]) -> dict[str, Any]:
        written: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for key_node, value_node in node.value:
            place = self._place(key_node)
            if not isinstance(key_node, ScalarNode):
                raise InputError(f"{place}: a key must be text. Put it in quotes.")
            key, plain = key_node.value, plain_key(key_node.value)
            self._origin.record((*path, key), place)
            if plain in lines:
                raise InputError(
                    f"{self._origin.describe((*path, key))}: this key is already on line "
                    f"{lines[plain]}. Keep one of the two."
                )
            lines[plain] = key_node.start_mark.line + 1
            value = self._value(value_node, (*path, key), parents)
            if key != "<<":
                written[key] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise InputError(f"{place}: << needs the alias of a mapping.")
                merged = source | merged
        return {k: v for k, v in merged.items() if plain_key(k) not in lines} | written


def _no_anchor(alias: object) -> str:
    return (
        f"*{alias} has no anchor that ends before it. Define it first, or put the text in quotes."
    )


def _explained(error: MarkedYAMLError) -> str:
    if isinstance(error, MaxDepthExceededError):
        return _TOO_DEEP
    if alias := re.fullmatch(r"found undefined alias '(.*)'", str(error.problem)):
        return _no_anchor(alias[1])
    is_tab = "\\t" in str(error.problem)
    fix = "Indent with spaces, not tabs." if is_tab else "Check indents, quotes and brackets."
    return f"not valid YAML ({error.problem}). {fix}"


def parse_document(text: str, origin: Origin) -> Any:
    # Text copied from a web page or a word processor is often indented with these.
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH + 1  # ruamel counts the root
    yaml.composer.warn_double_anchors = False  # YAML lets a later anchor replace an earlier one
    try:
        return _Tree(origin).document(yaml.compose_all(text))
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise InputError(f"{origin.source}, line {mark.line + 1}: {_explained(error)}") from error
    except (YAMLError, AssertionError) as error:  # an unknown %YAML version is an assertion
        cause = str(error).splitlines()[0]
        raise InputError(f"{origin.source}: not valid YAML ({cause}). Remove that.") from error
