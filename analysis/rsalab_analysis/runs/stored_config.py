"""What a run keeps of its config: the work, with defaults and `--set` resolved."""

from typing import Literal

from pydantic import ConfigDict, Field, JsonValue, SerializerFunctionWrapHandler, model_serializer

from rsalab_analysis.runs.record import Record


class Subject(Record):
    """One side of a comparison between cells. What it leaves out is the usual."""

    variant: str | None = None
    engine: str | None = None
    threads: int | None = None


class StoredClaim(Record):
    id: str
    says: str
    ratio: float = Field(gt=0)
    fast: Subject
    slow: Subject
    bits: list[int]  # several for a mean over sizes
    operation: str


class StoredConfig(Record):
    """An import has none of these keys. Keys that only the runner reads are kept as they are."""

    model_config = ConfigDict(extra="allow")

    name: str = "run"
    study: str | None = None
    targets: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    rounds: int | Literal["auto"] | None = None
    boots: int = 1
    precision: str | None = Field(None, pattern=r"^[0-9]+\.?[0-9]*(e[-+][0-9]+)? *%$")
    seconds_per_sample: float | None = None
    pin: bool | None = None
    seed: int | None = None

    @property
    def precision_fraction(self) -> float | None:
        return float(self.precision.rstrip("% ")) / 100 if self.precision else None

    def as_written(self) -> dict[str, JsonValue]:
        return self.model_dump(mode="json")

    @model_serializer(mode="wrap")
    def _without_unset_keys(self, dump: SerializerFunctionWrapHandler) -> dict[str, JsonValue]:
        return {key: value for key, value in dump(self).items() if key in self.model_fields_set}
