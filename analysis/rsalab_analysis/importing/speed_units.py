"""Whether the values of a `+F2` line are rates or seconds.

OpenSSL up to 1.1.0 and LibreSSL print the seconds of one operation, and later OpenSSL prints
operations a second, in lines of the same shape and with no version.
"""

import re
from collections.abc import Mapping

from rsalab_analysis.errors import InputError
from rsalab_analysis.importing.figures import Figure

_SLOWEST_RATE = 1e-3
# Signing beats verifying only on an accelerator, and no machine that has one verifies slower.
_SLOWEST_BESIDE_ACCELERATOR = 100
_PRINTS_SECONDS = re.compile(r"LibreSSL|OpenSSL (0\.|1\.0\.|1\.1\.0)")

_Figures = Mapping[tuple[int, str], Figure]  # by bits and operation


def prints_seconds(values: _Figures, loops: _Figures, version: str | None, place: str) -> bool:
    """From the progress lines, else from the values' sizes, else from the version."""
    inverted = {measure: value.inverted() for measure, value in values.items()}
    readings = {False: values, True: inverted}
    for fits in (lambda rates: _match(rates, loops), _are_plausible):
        fitting = [is_seconds for is_seconds, rates in readings.items() if fits(rates)]
        if len(fitting) == 1:
            return fitting[0]
    if version or not values:
        return bool(_PRINTS_SECONDS.match(version or ""))
    raise InputError(
        f"{place}: +F2 holds seconds in some versions of openssl and rates in others, and these "
        "values could be either. Put the output of `openssl version` above them."
    )


def _match(rates: _Figures, loops: _Figures) -> bool:
    return all(rates[at].agrees_with(loops[at]) for at in rates.keys() & loops.keys())


def _are_plausible(rates: _Figures) -> bool:
    for (bits, operation), figure in rates.items():
        sign = rates.get((bits, "sign")) if operation == "verify" else None
        least = min(sign.rate, _SLOWEST_BESIDE_ACCELERATOR) if sign else 0
        if figure.rate < max(least, _SLOWEST_RATE):
            return False
    return True
