"""`go test -bench` on the package crypto/rsa."""

import re
from collections.abc import Mapping

from rsalab_analysis.importing.figures import loop_rate
from rsalab_analysis.importing.line_reader import LineReader, Measurement
from rsalab_analysis.importing.reading import ARCHITECTURES, SYSTEMS, Reading

_FIXED_KEY = "Go's keygen makes one fixed key of average cost, so the spread of keys is unknown."


class GoBenchmark(LineReader):
    program = "go test"
    engine = "go"
    sign = "ns/op"
    # BenchmarkSignPKCS1v15/2048-8      1200      1000000 ns/op
    # BenchmarkRSA2048Sign-8, before Go 1.20. The -8 is GOMAXPROCS, and the work uses one thread.
    line = (
        r"\b(?P<name>Benchmark(?:"
        r"(?P<what>(?:Sign|Verify|Encrypt|Decrypt)(?=PKCS1v15|PSS|OAEP)|GenerateKey|ParsePKCS8)"
        r"(?P<padding>PKCS1v15|PSS|OAEP)?(?:PrivateKey)?/(?P<bits>\d{1,6})(?P<case>/[\w/]{1,60})?"
        r"|(?P<three>3Prime)?RSA(?P<bits_before>\d{1,6})(?P<what_before>Sign|Decrypt)"
        r")(?:-\d{1,5})?) (?P<count>\d{1,15}) (?P<ns>\d{1,15}(?:\.\d{1,9})?) ns/op"
    )
    header = (
        r"\bgoos: (?P<os>\w{1,20})|\bgoarch: (?P<arch>\w{1,20})|\bpkg: (?P<package>[\w./-]{1,200})"
        r"|\bcpu:\x20{1,9}(?P<cpu>[^\n]{1,200})|\bgo version go(?P<version>\d[\w.]{1,20})"
    )
    repeats_lines = True  # with -count

    def measure(self, line: re.Match[str], header: Mapping[str, str]) -> Measurement | str:
        what = (line["what"] or line["what_before"]).lower()
        if header.get("package", "crypto/rsa").lower() != "crypto/rsa":
            return "it is not of the package crypto/rsa"
        if what == "parsepkcs8" or line["case"]:
            return "rsalab has no such operation"
        padding = (line["padding"] or "").upper()
        return Measurement(
            int(line["bits"] or line["bits_before"]),
            "keygen" if what == "generatekey" else what,
            [loop_rate("1", line["ns"], 1e-9)],
            variant="multiprime-3" if line["three"] else "crt",
            unusual=f"with {padding} padding" if padding in ("PSS", "OAEP") else "",
            note=_FIXED_KEY if what == "generatekey" else "",
        )

    def describe(self, reading: Reading, header: Mapping[str, str]) -> None:
        super().describe(reading, header)
        for key, known in (("os", SYSTEMS), ("arch", ARCHITECTURES)):
            if (value := header.get(key, "").lower()) in known:
                reading.system[key] = known[value]
        if "cpu" in header and header["cpu"].isprintable():
            reading.facts["cpu_model"] = " ".join(header["cpu"].split())
