"""`bssl speed`, of BoringSSL and AWS-LC. The output does not tell the two apart."""

import re
from collections.abc import Mapping

from rsalab_analysis.importing.figures import loop_rate, printed
from rsalab_analysis.importing.line_reader import LineReader, Measurement

# Older versions have one `verify`, with the same key.
_OPERATIONS = {
    "signing": "sign",
    "verify (same key)": "verify",
    "verify": "verify",
    "key-gen": "keygen",
}


class BsslSpeed(LineReader):
    program = "bssl speed"
    engine = "bssl"
    sign = "ops/sec"
    # Did 2000 RSA 2048 signing operations in 1000000us (2000.0 ops/sec)
    line = (
        r"\bDid (?P<count>\d{1,15}) (?P<name>RSA (?P<bits>\d{1,6}) (?P<what>[\w\s(),=-]{1,60}?))"
        r" operations in (?P<us>\d{1,15})us \((?P<rate>\d{1,12}\.\d{1,6}) ops/sec\)"
    )

    def measure(self, line: re.Match[str], header: Mapping[str, str]) -> Measurement | str:
        operation = _OPERATIONS.get(" ".join(line["what"].lower().split()))
        if operation is None:
            return "rsalab has no such operation"
        figures = [loop_rate(line["count"], line["us"], 1e-6), printed(line["rate"])]
        return Measurement(int(line["bits"]), operation, figures)
