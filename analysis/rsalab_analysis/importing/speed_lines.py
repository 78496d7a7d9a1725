"""The kinds of line that `openssl speed` prints."""

import re
from collections.abc import Iterator

from rsalab_analysis.importing.pasted import SPACE, PastedText

NUMBER = r"(?:\d{1,12}\.\d{1,12}|-?inf|-?nan)"

_GAP = r"[\s|*`]{1,200}"  # a row may have been made part of a Markdown table

_KINDS = {
    # $ openssl speed -primes 3 rsa2048
    "command": r"(?i:openssl)[\w.-]{0,12}[\"']? {1,9}speed\b([^\n`;|&]{0,300})",
    # engine "qat" set.
    "banner": r"\b[Ee]ngine [\"“]([\w./-]{1,80})[\"”] set\.",
    "elapsed": r"You have chosen to measure elapsed",
    # Forked child 1
    # Got: +F2:2:2048:1500.000000:50000.000000 from 1
    "child": r"(?:Forked child|Got: \+[^\n]{1,300}? from) (\d{1,4})\b",
    # +DTP:2048:private:rsa sign:10
    "announcement": r"\+DTP:\d{1,6}:\w{1,9}:rsa(?: \w{1,9})?",
    # 15000 2048 bits private RSA's in 10.00s
    # 15000 2048 bits private RSA sign ops in 10.00s
    "worded_loop": (
        r"(?<![\w.,-])(-?\d{1,15}) (\d{1,6}) bits? (private|public) "
        r"RSA(?:['’]s| (sign|verify|encrypt|decrypt) ops| ops)? in (\d{1,6}\.\d\d)s"
    ).replace(" ", SPACE),
    # +R1:15000:2048:10.00
    "tagged_loop": r"\+R([1-4]):(-?\d{1,15}):(\d{1,6}):(\d{1,6}\.\d\d)\b",
    # 20 rsa2048 KEM keygen ops in 1.00s
    "worded_keygen_loop": (
        r"(?<![\w.,-])(-?\d{1,15}) rsa(\d{1,6}) (?:KEM|signature) (keygen)?\w{0,9}(?: ops)?"
        r" in (\d{1,6}\.\d\d)s"
    ).replace(" ", SPACE),
    # +R15:20:rsa2048:1.00
    "tagged_keygen_loop": r"\+R(?:15|18):(-?\d{1,15}):rsa(\d{1,6}):(\d{1,6}\.\d\d)\b",
    "header": (
        r"(?:OpenSSL \d[\w.+-]{1,40} {1,9}\w{1,2} \w{3} \w{4}\b"
        r"|LibreSSL \d[\d.]{1,20}(?= {0,200}\n)"
        r"|\bversion: \d[\w.+-]{1,40}(?=\s{1,200}[^\n]{0,60}(?:built on|options):)"
        r"|\boptions: ?bn\(|\bplatform: (?=VC-|mingw|linux|darwin|debian)|\bcompiler: "
        r"|\bCPUINFO: )[^\n]{0,20000}"
        r"|-DOPENSSL_BN_ASM_MONT\b"  # where the compiler's line was wrapped
    ),
    # rsa 2048 bits 0.000667s 0.000020s   1500.0  50000.0
    "table_row": (
        rf"\b(?i:rsa) {{0,9}}(\d{{1,6}}) {{1,9}}bits(?={_GAP}(?:\d{{1,12}}[.,]\d{{1,12}}|inf|nan)s)"
        rf"((?:{_GAP}{NUMBER}s\b){{0,4}})((?:{_GAP}{NUMBER}(?![.,]\d|\w)){{0,4}})"
    ),
    #          keygen    encaps    decaps keygens/s  encaps/s  decaps/s
    "keygen_heading": rf"\bkeygen{_GAP}(encaps|signs)\b",
    # rsa2048 0.050000s 0.000020s 0.000500s      20.0   50000.0    2000.0
    "keygen_row": (
        rf"\b(?i:rsa)(\d{{1,6}}){_GAP}({NUMBER})s(?:{_GAP}{NUMBER}s){{2}}"
        rf"{_GAP}({NUMBER})(?:{_GAP}{NUMBER}){{2}}"
    ),
    # +F2:2:2048:1500.000000:50000.000000
    "tagged_row": r"\+F2:\d{1,3}:(\d{1,6})((?::[\w.-]{0,40}){0,9})",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_ANY = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))


def speed_lines(pasted: PastedText) -> Iterator[tuple[int, str, re.Match[str]]]:
    """The line number, kind and parts of each, in order."""
    if not any(sign in pasted.text for sign in ("bit", "rsa", "RSA", "+R", "+F2:")):
        return  # spares a large file of another kind the slower search
    for line, candidate in pasted.take(_ANY):
        kind = str(candidate.lastgroup)
        if found := _PATTERNS[kind].match(pasted.text, candidate.start()):
            yield line, kind, found
