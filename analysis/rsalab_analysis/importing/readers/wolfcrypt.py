"""wolfCrypt's `benchmark`, in English."""

import re
from collections.abc import Mapping
from dataclasses import replace

from rsalab_analysis.importing.figures import loop_rate, printed
from rsalab_analysis.importing.line_reader import LineReader, Measurement

# `public` and `private` are what it times without -rsa_sign.
_OPERATIONS = {
    "public": "encrypt",
    "private": "decrypt",
    "sign": "sign",
    "verify": "verify",
    "key gen": "keygen",
}


class WolfCryptBenchmark(LineReader):
    program = "wolfCrypt"
    engine = "wolfcrypt"
    sign = "ops/sec"
    # RSA     2048 public       8000 ops took 1.000 sec, avg 0.125 ms, 8000.000 ops/sec
    line = (
        rf"\b(?P<name>RSA (?P<bits>\d{{1,6}}) (?P<what>{'|'.join(_OPERATIONS)}))"
        r"(?: (?P<device>HW|SW))? (?P<count>\d{1,15}) ops took (?P<seconds>\d{1,9}\.\d{1,6}) sec,"
        r"(?: avg \d{1,12}\.\d{1,6} ms,)? (?P<rate>\d{1,12}\.\d{1,6}) ops/sec"
        # A loop that failed prints its figure too.
        r"(?P<failed>[^\n]{0,200}\n[^\n]{0,80}?Benchmark RSA [^\n]{1,40}failed)?"
    )
    header = r"\bwolfSSL version (?P<version>\d[\w.-]{1,30})"

    def measure(self, line: re.Match[str], header: Mapping[str, str]) -> Measurement | str:
        if line["failed"]:
            return "it failed"
        loop = loop_rate(line["count"], line["seconds"], 1)
        # A build with no floats in printf cuts its digits off, which is up to twice the error.
        figures = [replace(it, slack=2 * it.slack) for it in (printed(line["rate"]), loop) if it]
        return Measurement(
            int(line["bits"]),
            _OPERATIONS[" ".join(line["what"].lower().split())],
            figures,
            unusual="on a hardware device" if (line["device"] or "").upper() == "HW" else "",
        )
