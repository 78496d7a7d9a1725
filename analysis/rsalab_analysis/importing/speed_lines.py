"""Finds the lines of `openssl speed` in a mail, a bug report, a job's log or a transcript."""

import re
from collections.abc import Iterator

NUMBER = r"(?:\d{1,12}\.\d{1,12}|-?inf|-?nan)"

# Colours, the marks of quoted mail, and PowerShell's second copy of a line of standard error.
_DECORATION = re.compile(
    r"\x1b\[[0-9;?]{0,30}[A-Za-z]|^ {0,8}(?:> {0,2})+|\+ CategoryInfo .*", re.MULTILINE
)
_SPACE = r"\s{1,200}"  # a line may have been wrapped at any space
_GAP = r"[\s|*`]{1,200}"  # and a row may have been made part of a Markdown table

_KINDS = {
    # $ openssl speed -primes 3 rsa2048
    "command": r"(?i:openssl)[\w.-]{0,12}[\"']? {1,9}speed\b([^\n`;|&]{0,300})",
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
    ).replace(" ", _SPACE),
    # +R1:15000:2048:10.00
    "tagged_loop": r"\+R([1-4]):(-?\d{1,15}):(\d{1,6}):(\d{1,6}\.\d\d)\b",
    "header": (
        r"(?:OpenSSL \d[\w.+-]{1,40} {1,9}\w{1,2} \w{3} \w{4}\b"
        r"|LibreSSL \d[\d.]{1,20}(?= {0,200}\n)"
        r"|\bversion: \d[\w.+-]{1,40}(?=\s{1,200}[^\n]{0,60}(?:built on|options):)"
        r"|\boptions: ?bn\(|\bplatform: (?=VC-|mingw|linux|darwin|debian)|\bcompiler: "
        r"|\bCPUINFO: )[^\n]{0,20000}"
    ),
    # rsa 2048 bits 0.000667s 0.000020s   1500.0  50000.0
    "table_row": (
        rf"\b(?i:rsa) {{0,9}}(\d{{1,6}}) {{1,9}}bits(?={_GAP}(?:\d{{1,12}}[.,]\d{{1,12}}|inf|nan)s)"
        rf"((?:{_GAP}{NUMBER}s\b){{0,4}})((?:{_GAP}{NUMBER}(?![.,]\d|\w)){{0,4}})"
    ),
    # +F2:2:2048:1500.000000:50000.000000
    "tagged_row": r"\+F2:\d{1,3}:(\d{1,6})((?::[\w.-]{0,40}){0,9})",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_ANY = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))


def speed_lines(text: str) -> Iterator[tuple[int, str, re.Match[str]]]:
    """The line number, kind and parts of each, in order."""
    if not any(sign in text for sign in ("bit", "+R", "+F2:")):
        return  # spares a large file of another kind the slower search
    text = _DECORATION.sub("", text.replace("\N{NO-BREAK SPACE}", " ").replace("\t", " "))
    line, counted = 1, 0
    for candidate in _ANY.finditer(text):
        line += text.count("\n", counted, candidate.start())
        counted, kind = candidate.start(), str(candidate.lastgroup)
        if found := _PATTERNS[kind].match(text, candidate.start()):
            yield line, kind, found
