"""A benchmark's output inside a mail, a bug report, a job's log or a transcript."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from rsalab_analysis.errors import InputError
from rsalab_analysis.importing.reading import MAX_BITS

SPACE = r"\s{1,200}"  # a line may have been wrapped at any space

# Colours, the marks of quoted mail, and PowerShell's second copy of a line of standard error.
_DECORATION = re.compile(
    r"\x1b\[[0-9;?]{0,30}[A-Za-z]|^ {0,8}(?:> {0,2})+|\+ CategoryInfo .*", re.MULTILINE
)
_RSA = re.compile(r"RSA|(?<![A-Za-z/])[Rr]sa|PKCS1v15|OAEP|(?:Sign|Verify)PSS")
# A number with the unit of a time or a rate, or two numbers with fractions side by side.
_FIGURE = re.compile(
    r"\d ?(?:[mnuµμ]s\b|(?:\w{1,12} ?)?/ ?s(?:ec)?\b|ops\b)"
    r"|\d[.,]\d{1,12}(?:s\b| sec|[\s|,;]{1,40}\d{1,12}[.,]\d)",
    re.IGNORECASE,
)
_LINES_NAMED = 8


class PastedText:
    """Remembers which lines the readers took, so that no figure is dropped in silence."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        plain = text.replace("\N{NO-BREAK SPACE}", " ").replace("\t", " ")
        self.text = _DECORATION.sub("", plain)
        self._taken: set[int] = set()

    def take(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
        """Each match, with the number of its first line."""
        line, counted = 1, 0
        for found in pattern.finditer(self.text):
            line += self.text.count("\n", counted, found.start())
            counted = found.start()
            self._taken.update(range(line, line + found[0].rstrip().count("\n") + 1))
            yield line, found

    def damaged(self, line: int, problem: str) -> InputError:
        return InputError(
            f"{self.file}, line {line}: {problem}. "
            "Paste the line again as it was printed, or delete it."
        )

    def key_size(self, line: int, bits: int) -> int:
        if not 64 <= bits <= MAX_BITS:
            raise self.damaged(line, f"{bits} bits is not the size of an RSA key")
        return bits

    def unread_notes(self) -> list[str]:
        """By number alone, since a note is shared with the run and a line may hold anything."""
        unread = [
            str(number)
            for number, line in enumerate(self.text.split("\n"), start=1)
            if number not in self._taken and _RSA.search(line) and _FIGURE.search(line)
        ]
        if not unread:
            return []
        more = f" and {len(unread) - _LINES_NAMED} more" if len(unread) > _LINES_NAMED else ""
        return [
            f"Lines of {PurePath(self.file).name} that look like RSA figures were not read: "
            f"{', '.join(unread[:_LINES_NAMED])}{more}."
        ]
