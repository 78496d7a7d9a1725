"""What an ISO's first sectors say, so that a wrong file is refused before a long wait."""

import re
from pathlib import Path

from rsalab.errors import InputError

_SECTOR = 2048
_FIRST_DESCRIPTOR = 16  # ECMA-119, section 6.2.1
_DESCRIPTORS = 8


def installer_language(iso: Path) -> str:
    """From a label such as CENA_X64FREE_EN-US_DV9. Raises unless it is a whole, bootable ISO."""
    with iso.open("rb") as file:
        file.seek(_FIRST_DESCRIPTOR * _SECTOR)
        descriptors = [file.read(_SECTOR) for _ in range(_DESCRIPTORS)]
    primary = descriptors[0]
    if not primary.startswith(b"\x01CD001"):
        raise InputError(f"{iso} is not an ISO image. Name the .iso file that Microsoft gives.")
    size = int.from_bytes(primary[80:84], "little") * _SECTOR
    if iso.stat().st_size < size:
        raise InputError(f"{iso} is cut short: it should have {size:,} bytes. Download it again.")
    if not any(each.startswith(b"\x00CD001\x01EL TORITO") for each in descriptors):
        raise InputError(f"{iso} cannot be booted. Name the ISO that installs Windows.")
    label = primary[40:72].decode("ascii", errors="replace").strip()
    if re.search(r"_(A64|X86)FRE", label):
        raise InputError(f"{iso} ({label}) is for another CPU. Get the ISO for x64.")
    language = re.search(r"_([A-Z]{2})-([A-Z]{2})_", label)
    return f"{language[1].lower()}-{language[2]}" if language else "en-US"
