"""Real libraries. Each has a driver in workload/drivers that speaks the protocol of a program."""

from rsalab.config.model import Config
from rsalab.config.program_specs import LibrarySpec
from rsalab.programs.base import Program
from rsalab.programs.libraries.cng import Cng
from rsalab.programs.libraries.go import Go
from rsalab.programs.libraries.java import Java
from rsalab.programs.libraries.libcrypto import Libcrypto
from rsalab.programs.libraries.library import Library
from rsalab.programs.libraries.python import Cryptography

_CLASSES: dict[str, type[Library]] = {
    "libcrypto": Libcrypto,
    "cng": Cng,
    "go": Go,
    "java": Java,
    "cryptography": Cryptography,
}
LIBRARIES = tuple(_CLASSES)


def library_program(name: str, spec: LibrarySpec, config: Config) -> Program:
    return _CLASSES[spec.library](name, spec, config)
