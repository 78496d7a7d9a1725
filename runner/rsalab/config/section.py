"""What all parts of the config share."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationInfo,
    model_validator,
)
from pydantic_core import PydanticCustomError

from rsalab.config.document import plain_key
from rsalab_analysis.errors import suggestion


def mistake(key: str, message: str) -> PydanticCustomError:
    """An error about one key of a section, raised from a check of the whole section."""
    return PydanticCustomError("mistake", "{message}", {"key": key, "message": message})


class Section(BaseModel):
    """Scalars arrive from YAML as the text that was typed; each field converts its own."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_in_any_case(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        folded = {plain_key(str(key)): value for key, value in data.items()}
        for key in folded:
            if key not in cls.model_fields:
                raise mistake(key, f"unknown key. {suggestion(key, cls.model_fields)}")
        return folded


def _fold_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    return (folder / path.expanduser()).absolute()


AnyCase = BeforeValidator(_fold_case)
ConfigPath = Annotated[Path, AfterValidator(beside_config)]  # relative to the config file
