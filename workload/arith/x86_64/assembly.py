"""What the generators share: a listing of x86-64 assembly that every system's linker accepts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Array:
    """Memory at a register plus an offset. Indexing gives an operand, and adding moves along."""

    register: str
    offset: int = 0
    stride: int = 8

    def __getitem__(self, index: int) -> str:
        return f"[{self.register}{self.offset + index * self.stride:+}]"

    def __add__(self, count: int) -> "Array":
        return Array(self.register, self.offset + count * self.stride, self.stride)


class Listing:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._labels = 0

    def __call__(self, mnemonic: str, *operands: str | int) -> None:
        self._lines.append(f"    {mnemonic} {', '.join(map(str, operands))}")

    def new_label(self) -> str:
        self._labels += 1
        return f".L{self._labels}"

    def label(self, name: str) -> None:
        self._lines.append(f"{name}:")

    @contextmanager
    def routine(self, name: str, *, exported: bool = False) -> Iterator[None]:
        self(".p2align", 6)
        if exported:
            self(".globl", name)
        self.label(name)
        yield
        self("ret")

    def write(self, path: Path) -> None:
        lines = [
            "#ifdef __x86_64__",
            ".intel_syntax noprefix",
            ".text",
            *self._lines,
            "#endif",
            "#ifdef __ELF__",
            '.section .note.GNU-stack,"",%progbits',
            "#endif",
        ]
        path.write_text("\n".join(lines) + "\n", encoding="ascii", newline="\n")


def write_table(path: Path, header: str, table: str, rows: list[dict[str, str]]) -> None:
    """A C array of structs, from row 1 on. Each row maps a member to an exported routine."""
    kind, name = table.split()
    lines = ["#ifdef __x86_64__", f'#include "{header}"']
    for row in rows:
        # The explicit symbol keeps macOS from adding an underscore.
        lines += [
            f'__typeof__(*{name}->{member}) {symbol} __asm__("{symbol}");'
            for member, symbol in row.items()
        ]
    lines.append(f"const {kind} {name}[] = {{{{0}},")
    for row in rows:
        lines.append("{" + ", ".join(f".{key} = {symbol}" for key, symbol in row.items()) + "},")
    path.write_text("\n".join([*lines, "};", "#endif", ""]), encoding="ascii", newline="\n")
