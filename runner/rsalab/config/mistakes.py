"""Pydantic's errors, reworded to name the file, the line, the key and the mend."""

import re

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rsalab.config.document import KeyPath, Origin
from rsalab_analysis.errors import suggestion

_MISTAKES_SHOWN = 10
_TEXT_SHOWN = 60
_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text",
    "path": "a path",
    "dict": "`key: value` lines",
    "model": "`key: value` lines",
    "list": "a list",
}


def _path(error: ErrorDetails) -> KeyPath:
    path = [part for part in error["loc"] if part != "[key]"]
    if len(path) > 2 and path[0] in ("targets", "fallback", "programs"):
        del path[2]  # the kind, which pydantic adds
    if error["type"] == "mistake":
        path += error["ctx"]["path"]
    return tuple(path)


def _message(error: ErrorDetails) -> str:
    kind, context = error["type"], error.get("ctx", {})
    typed = str(error["input"])[:_TEXT_SHOWN]
    if kind in ("mistake", "value_error"):
        return error["msg"].removeprefix("Value error, ")
    if kind == "missing":
        return "this key is required. Add it."
    if error["input"] is None or kind == "too_short":
        return "this is empty. Give it a value."
    if kind == "too_long":
        return f"this has over {context['max_length']} entries. Split the run."
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        return f"`{typed}` is not known. {suggestion(typed, choices)}"
    if kind == "string_pattern_mismatch" and error["loc"][-1] == "version":
        return f"`{typed}` is not a version. Write it like `3.0`."
    if kind == "string_pattern_mismatch":
        return f"`{typed}` is not a valid name. Use letters, digits and hyphens."
    if expected := _EXPECTED.get(kind.split("_")[0]):
        return f"expected {expected}, not `{typed}`."
    return f"`{typed}` is out of range: it {error['msg'].removeprefix('Input ')}."


def explain(error: ValidationError, origin: Origin) -> str:
    found = (f"{origin.describe(_path(each))}: {_message(each)}" for each in error.errors())
    lines = list(dict.fromkeys(found))
    if len(lines) > _MISTAKES_SHOWN:
        lines[_MISTAKES_SHOWN:] = [f"... and {len(lines) - _MISTAKES_SHOWN} more."]
    return "\n".join(lines)
