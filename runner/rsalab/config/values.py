"""Values as people type them: one for a list of one, `2%`, `30m`."""

import re
from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
)

_NUMBER = r"(\d+(?:\.\d*)?(?:e[-+]?\d+)?|\.\d+)"
_UNIT_SECONDS = {
    "ms": 0.001,
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hour", "hours"), 3600.0),
}


def as_list(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return value if isinstance(value, list | tuple) else [value]


def number_or(word: str, most: int) -> Any:
    """The type of a count that may also be `word`. Not a union, so a mistake gets one message."""

    def read(value: Any, as_number: ValidatorFunctionWrapHandler) -> Any:
        return word if str(value).strip().lower() == word else as_number(value)

    schema = {"anyOf": [{"type": "integer", "minimum": 1, "maximum": most}, {"const": word}]}
    return Annotated[
        int,
        Field(ge=1, le=most),
        WrapValidator(read),
        PlainSerializer(lambda value: value),
        WithJsonSchema(schema),
    ]


def _as_fraction(value: Any) -> float:
    # A bare 0.5 could mean a half or half a percent, so the sign is required.
    match = re.fullmatch(rf"{_NUMBER}\s*%", str(value).strip())
    if not match or not 0 < float(match[1]) < 100:
        raise ValueError(f"`{value}` is not a percentage between 0% and 100%. Write it like `2%`.")
    return float(match[1]) / 100


def _as_seconds(value: Any) -> float:
    match = re.fullmatch(rf"{_NUMBER}\s*([a-z]*)", str(value).strip().lower())
    if not match or match[2] not in _UNIT_SECONDS:
        raise ValueError(f"`{value}` is not a time. Write it like `0.2`, `90s`, `30m` or `8h`.")
    return float(match[1]) * _UNIT_SECONDS[match[2]]


_SECONDS_SCHEMA = WithJsonSchema({"type": ["number", "string"], "pattern": "^[0-9.]+ *[A-Za-z]*$"})
Percentage = Annotated[
    float,
    BeforeValidator(_as_fraction),
    PlainSerializer(lambda fraction: f"{fraction * 100:g}%"),
    WithJsonSchema({"type": "string", "pattern": r"^[0-9.]+ *%$"}),
]
Seconds = Annotated[
    float,
    Field(gt=0, le=30 * 24 * 3600),
    BeforeValidator(_as_seconds),
    _SECONDS_SCHEMA,
]
SecondsOrZero = Annotated[float, BeforeValidator(_as_seconds), _SECONDS_SCHEMA]
