"""Checks the host names in an inventory file, before Ansible expands their ranges."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

MAX_LISTED_HOSTS = 100_000
_SECTION = re.compile(r"\[[^:\]\s]+(?::(\w+))?\]\s*(#.*)?$")
_RANGE = re.compile(r"\[(\d*|[a-z]):(\d+|[a-z])(?::(\d+))?\]", re.I | re.A)
_SETTING = re.compile(r".*=|ansible_\w+:\D", re.I)


def is_a_setting(name: str) -> bool:
    """A variable under the wrong heading, whose value would be shown wherever the host is."""
    return bool(_SETTING.match(name))


def ini_hosts(text: str) -> Iterator[tuple[int, str]]:
    """Each line that names hosts: its number and its first word."""
    in_hosts = True
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if section := _SECTION.match(line):
            in_hosts = section[1] in (None, "hosts")
        elif in_hosts and line and line[0] not in "#;":
            yield number, line.split()[0]


def yaml_hosts(groups: Mapping[str, Any]) -> Iterator[str]:
    waiting, seen = list(groups.values()), set()
    while waiting:
        group = waiting.pop()
        if not isinstance(group, Mapping) or id(group) in seen:  # an alias repeats a group
            continue
        seen.add(id(group))
        hosts, children = group.get("hosts"), group.get("children")
        yield from map(str, hosts if isinstance(hosts, Mapping) else [hosts or ""])
        waiting.extend(children.values() if isinstance(children, Mapping) else ())


def refusal(names: Iterable[str]) -> tuple[str, str] | None:
    """The first name that cannot be taken, and the reason, which does not quote it."""
    count = 0.0
    for name in dict.fromkeys(names):
        if is_a_setting(name):
            return name, (
                "has a variable where a host's name belongs. "
                "Put it after a host's name, or among its group's `vars`."
            )
        count += math.prod(_length(*bounds) for bounds in _RANGE.findall(name))
        if count > MAX_LISTED_HOSTS:
            return name, f"takes it past the limit of {MAX_LISTED_HOSTS:,} hosts. Check the range."
    return None


def _length(first: str, last: str, step: str) -> float:
    def value(bound: str) -> float:
        return ord(bound) if bound.isalpha() else min(float(bound or 0), 1e100)

    return abs(value(last) - value(first)) // max(value(step), 1) + 1
