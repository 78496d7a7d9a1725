"""The commands that a text shows above the runs of `openssl speed`."""

import re

_WHOLE = re.compile(r"( +-\w+( +\w[\w.=/-]*)?)*( +rsa\d*)+ *(\d?>.*)?")
_OFFLOADING = re.compile(r"-(?:engine|provider|async_jobs) +[\w.-]{1,40}")


def is_whole(command: str) -> bool:
    """And not just a sentence that mentions `openssl speed`. `command` is what follows that."""
    return bool(_WHOLE.fullmatch(command))


def offloading_options(command: str) -> str:
    """Those with which other code or hardware than OpenSSL's may do the work."""
    return " ".join(" ".join(_OFFLOADING.findall(command)).split())


def sizes_of(command: str) -> set[int]:
    """Empty where it asks for all."""
    return {int(bits) for bits in re.findall(r" rsa(\d{1,6})\b", command)}
