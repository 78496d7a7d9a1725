"""Writes variables that Ansible must not read as templates, such as paths and passwords."""

import io
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import TaggedScalar


def plain_yaml(variables: Mapping[str, Any]) -> str:
    text = io.StringIO()
    yaml = YAML()
    yaml.width = 2**31  # a folded line can gain a space
    yaml.dump(_marked(variables), text)
    return text.getvalue()


def _marked(value: Any) -> Any:
    if isinstance(value, str):
        return TaggedScalar(value, style='"', tag="!unsafe")
    if isinstance(value, Mapping):
        return {key: _marked(item) for key, item in value.items()}
    return value
