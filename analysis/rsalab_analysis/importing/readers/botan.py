"""`botan speed`, of Botan 2 and 3."""

import re
from collections.abc import Mapping

from rsalab_analysis.importing.figures import Figure, loop_rate
from rsalab_analysis.importing.line_reader import LineReader, Measurement

_UNITS = {"ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_USUAL_PADDING = re.compile(r"PKCS1|EMSA3")


class BotanSpeed(LineReader):
    program = "botan speed"
    engine = "botan"
    sign = "rsa-"
    # RSA-2048 OAEP(SHA-1) 400 decrypt/sec; 2.50 ms/op 7500000 cycles/op (200 ops in 500.00 ms)
    line = (
        r"\b(?P<name>RSA-(?P<bits>\d{1,6})(?: (?P<padding>[a-z][\w(),-]{1,60}))?"
        r"(?: \[(?P<provider>\w{1,20})\])?)"
        r" (?P<rate>\d{1,12}) (?P<operation>keygen|encrypt|decrypt|sign|verify)/sec;"
        r" (?P<each>\d{1,15}(?:\.\d{1,6})?) (?P<unit>[mun]s)/op(?: [\d.]{1,24} cycles/op)?"
        r" \((?P<count>\d{1,15}) ops? in (?P<ms>\d{1,12}(?:\.\d{1,6})?) ms\)"
    )
    header = r"\bBotan (?P<version>\d{1,3}\.\d{1,3}\.\d{1,3}) \("

    def measure(self, line: re.Match[str], header: Mapping[str, str]) -> Measurement | str:
        if line["provider"]:
            return "another library did the work"
        times = [
            loop_rate(line["count"], line["ms"], 1e-3),
            loop_rate("1", line["each"], _UNITS[line["unit"].lower()]),
        ]
        # The rate is cut to a whole number, not rounded.
        rate = [Figure(int(line["rate"]), 1)] if int(line["rate"]) else []
        padding = (line["padding"] or "").upper()
        is_usual = not padding or _USUAL_PADDING.search(padding)
        return Measurement(
            int(line["bits"]),
            line["operation"].lower(),
            [*times, *rate],
            unusual="" if is_usual else f"with {padding} padding",
        )
