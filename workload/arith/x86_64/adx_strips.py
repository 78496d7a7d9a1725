"""Strips of a multiplication, with MULX and the two carry chains of ADX.

A strip multiplies a few limbs (its width) by a whole number, one row for each limb of that number.
Its partial sums stay in a window of registers, which slides up one limb with each row. So a limb
product costs one MULX, one ADCX and one ADOX. A row adds three more additions, whatever its width,
so the window gets every register that can be spared.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from assembly import Array, Listing

# Of the others, RDX is the row's multiplier, RAX a low half, and RBX the limb leaving the window.
WINDOW = ["rbp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rcx", "rdi", "rsi"]
RAX, RDX, RSI = Array("rax"), Array("rdx"), Array("rsi")

# Limb offsets in `struct modulus`, which adx.h checks.
COMPLEMENT, NEGATED_INVERSE = 128, 256

_SLOTS = ["zero", "carry", "m", "out", "a", "b", "times", "inverse", "total", "end", "distance"]


@dataclass(frozen=True)
class Frame:
    """The stack frame of an exported kernel, as seen from `depth` calls below it."""

    depth: int

    def __getitem__(self, slot: str) -> str:
        return "qword ptr " + Array("rsp")[self.depth + _SLOTS.index(slot)]

    @property
    def factors(self) -> Array:
        """A strip's own limbs, which in a reduction are those of the quotient."""
        return Array("rsp") + self.depth + len(_SLOTS)

    @property
    def low_modulus(self) -> Array:
        return self.factors + len(WINDOW)

    @property
    def wide(self) -> Array:
        return self.low_modulus + len(WINDOW)


@dataclass(frozen=True)
class Strip(ABC):
    """Adds to a total, whose limbs from the last row up are new. In the `first` strip all are."""

    emit: Listing
    frame: Frame
    width: int
    first: bool

    @abstractmethod
    def total(self) -> Array:
        """May overwrite RAX, but no flag."""

    @abstractmethod
    def load_multiplier(self, index: int) -> None: ...

    @abstractmethod
    def repeat(self, start: int, row: Callable[[int], None]) -> int:
        """Emits the rows from `start` on. Returns the index of the total that follows them."""

    def product(self, a: Array) -> None:
        self.load_multiplier(0)
        self._row(a, self.width, 0, 0)
        self.store_window(self._full_rows(a, 1))

    def triangle(self, a: Array) -> None:
        """Only a[i] * a[j] for i < j. The multipliers start at a[0] too."""
        for index in range(1, self.width):
            self.emit("mov", "rdx", a[index])
            self._row(a, index, index - 1, index)
        top = WINDOW[self.width - 1]
        self.emit("xor", top, top)
        self.store_window(self._full_rows(a, self.width))

    def reduction(self, modulus: Array, negated_inverse: str) -> int:
        """Adds the multiple of the modulus that clears `width` limbs of the total. Leaves the top
        of the sum in the window, and its carry as a mask in RAX. Returns where that top belongs."""
        emit, window, total = self.emit, WINDOW[: self.width], self.total()
        for index, register in enumerate(window):
            emit("mov", register, total[index])
        for index in range(self.width):
            emit("mov", "rdx", negated_inverse)
            emit("imul", "rdx", window[0])
            emit("mov", self.frame.factors[index], "rdx")
            self._row(modulus, self.width, self.width, None)
        end = self._full_rows(self.frame.factors, self.width)
        emit("mov", "rbx", self.frame["carry"])
        emit("neg", "rbx")
        total = self.total()
        for index, register in enumerate(window):
            emit("adc", register, total[end + index])
        emit("sbb", "rax", "rax")
        return end

    def keep_reduction(self, end: int) -> None:
        self.emit("mov", self.frame["carry"], "rax")
        self.store_window(end)

    def store_window(self, at: int) -> None:
        total = self.total()
        for index in range(self.width):
            self.emit("mov", total[at + index], WINDOW[index])

    def _full_rows(self, a: Array, start: int) -> int:
        def row(index: int) -> None:
            self.load_multiplier(index)
            self._row(a, self.width, self.width, index)

        return self.repeat(start, row)

    def _row(self, a: Array, width: int, filled: int, at: int | None) -> None:
        """Adds RDX * a to the `filled` registers of the window and to total[at]. The lowest limb
        of the sum goes to total[at], and the rest is the new window."""
        emit = self.emit
        emit("xor", "eax", "eax")
        addend = None if self.first or at is None else self.total()[at]
        overflow = bool(filled and addend)
        if lowest := WINDOW[0] if filled else addend:
            emit("mov", "rbx", lowest)
        if addend and filled:
            emit("adox", "rbx", addend)
        for index, high in enumerate(WINDOW[:width]):
            if index == 0 and not lowest:
                emit("mulx", high, "rbx", a[0])
            else:
                emit("mulx", high, "rax", a[index])
                emit("adcx", WINDOW[index - 1] if index else "rbx", "rax")
            if index == 0 and at is not None:
                emit("mov", self.total()[at], "rbx")
            if index + 1 < filled:
                emit("adox", high, WINDOW[index + 1])
                overflow = True
            elif overflow:
                # A high half is at most 2^64 - 2, so this ends the chain.
                emit("adox", high, self.frame["zero"])
                overflow = False
        emit("adc", WINDOW[width - 1], 0)


@dataclass(frozen=True)
class UnrolledStrip(Strip):
    """Leaves RSI alone, to point at an operand."""

    start: int  # of its total, in the frame
    rows: int
    multipliers: Array | None  # None for the frame's `b`

    def total(self) -> Array:
        return self.frame.wide + self.start

    def load_multiplier(self, index: int) -> None:
        if self.multipliers is None:
            self.emit("mov", "rdx", self.frame["b"])
        self.emit("mov", "rdx", (self.multipliers or RDX)[index])

    def repeat(self, start: int, row: Callable[[int], None]) -> int:
        for index in range(start, self.rows):
            row(index)
        return self.rows


@dataclass(frozen=True)
class LoopedStrip(Strip):
    """Keeps its pointers in the frame, as loads are cheaper than registers here. `total` moves up
    a limb with each row, as far as `end`, and the multipliers are `distance` bytes from it."""

    def total(self) -> Array:
        self.emit("mov", "rax", self.frame["total"])
        return RAX

    def load_multiplier(self, index: int) -> None:
        self.total()
        self.emit("mov", "rdx", self.frame["distance"])
        self.emit("mov", "rdx", Array("rax+rdx")[index])

    def repeat(self, start: int, row: Callable[[int], None]) -> int:
        again, done = self.emit.new_label(), self.emit.new_label()
        self._advance(start)
        self.emit("je", done)
        self.emit.label(again)
        row(0)
        self._advance(1)
        self.emit("jne", again)
        self.emit.label(done)
        return 0

    def _advance(self, limbs: int) -> None:
        self.total()
        self.emit("add", "rax", 8 * limbs)
        self.emit("mov", self.frame["total"], "rax")
        self.emit("cmp", "rax", self.frame["end"])
