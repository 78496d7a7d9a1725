"""What is known of a target, with types. The manifest keeps every fact as it was reported."""

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)

PATH_PREFIX = "path_"  # of the facts that name each engine's code path


class Facts(BaseModel):
    """The reported facts that rsalab reasons about. None means that the target could not tell."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    cpu_model: str | None = None
    cpu_flags: str | None = None
    cores: int | None = None
    memory_mb: int | None = None
    hypervisor: str | None = None  # as the guest sees it
    provider: str | None = None  # with which Vagrant booted it
    box: str | None = None
    box_version: str | None = None
    os_name: str | None = None
    os_version: str | None = None
    wine_version: str | None = None
    wsl: int | None = None  # the version of WSL in which this Linux runs
    governor: str | None = None
    power_plan: str | None = None
    turbo: bool | None = None
    pinned: bool | None = None

    @field_validator("*", mode="wrap")
    @classmethod
    def _unknown_if_unreadable(cls, value: object, check: ValidatorFunctionWrapHandler) -> object:
        """One odd answer from a host must not make a whole run unreadable."""
        try:
            return check(" ".join(value.split()) if isinstance(value, str) else value)
        except ValidationError:
            return None


class Machine(Facts):
    """A target's facts, together with what rsalab itself knows of it."""

    kind: str
    os: str
    arch: str | None
    wine: bool
    emulated: bool
    host: str | None
    identity: str | None = None  # a digest of its name, which holds within one run
    paths: dict[str, str] = Field(default_factory=dict)  # engine to code path
    tools: dict[str, str] = Field(default_factory=dict)  # name to version
    hashes: dict[str, str] = Field(default_factory=dict)  # program to SHA-256

    @property
    def virtualisation(self) -> str | None:
        """One VirtualBox poses as KVM to Linux and as Hyper-V to Windows, so ask who booted it."""
        if self.kind == "vagrant":
            return f"{self.provider or 'a VM'} under Vagrant"
        # A measured target that names no hypervisor has none. An import just does not say.
        return self.hypervisor or (None if self.kind == "imported" else "none")


def fact_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "; ".join(value) or "none"
    if isinstance(value, float):
        return f"{value:g}"
    return "unknown" if value is None else " ".join(str(value).split()) or "none"
