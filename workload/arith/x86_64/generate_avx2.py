"""Writes the AVX2 strips of the `lanes` engine: `python generate_avx2.py OUTDIR`.

A vector holds one digit of each of four numbers. Digits are short enough that a whole column of
products fits in 64 bits, so no strip carries. As in adx_strips.py, a strip multiplies a few digits
by a whole number, and its partial sums slide through a window of registers. avx2.h describes the
exported routines.
"""

import sys
from collections.abc import Callable
from pathlib import Path

from assembly import Array, Listing, write_table

WIDEST = 13
VECTOR = 32
MULTIPLIER, PRODUCT = "ymm15", "ymm14"
WINDOW = [f"ymm{number}" for number in range(14)]

TOTAL, FACTORS = Array("rdi", 0, VECTOR), Array("rsi", 0, VECTOR)
# struct lane_constants
MASK, SHIFT, NEGATED_INVERSE = (Array("rcx", 0, VECTOR)[index] for index in range(3))
SCRATCH = Array("rcx", 0, VECTOR) + 3

emit = Listing()


def slide(factors: list[str], filled: int) -> None:
    """Adds MULTIPLIER * factors to the `filled` registers of the window, and moves it up a digit.
    The caller has dealt with the lowest digit."""
    for index in range(1, len(factors)):
        if index < filled:
            emit("vpmuludq", PRODUCT, MULTIPLIER, factors[index])
            emit("vpaddq", WINDOW[index - 1], PRODUCT, WINDOW[index])
        else:
            emit("vpmuludq", WINDOW[index - 1], MULTIPLIER, factors[index])


def stored_row(factors: list[str], filled: int, place: str, *, first: bool) -> None:
    emit("vpmuludq", PRODUCT, MULTIPLIER, factors[0])
    if filled:
        emit("vpaddq", PRODUCT, PRODUCT, WINDOW[0])
    if not first:
        emit("vpaddq", PRODUCT, PRODUCT, place)
    emit("vmovdqa", place, PRODUCT)
    slide(factors, filled)


def held(source: Array, width: int) -> list[str]:
    """Operands for the strip's own digits, in registers as far as the window leaves any free."""
    spare = WINDOW[width - 1 :][:width]
    for index, register in enumerate(spare):
        emit("vmovdqa", register, source[index])
    return spare + [source[index] for index in range(len(spare), width)]


def remaining_rows(factors: list[str], multipliers: str, start: int, *, first: bool) -> None:
    """The rows from `start` up to RDX. Leaves RDI just past the last of them."""
    again, done = emit.new_label(), emit.new_label()
    emit("shl", "rdx", 5)
    emit("add", "rdi", "rdx")
    emit("add", multipliers, "rdx")
    emit("neg", "rdx")
    emit("add", "rdx", VECTOR * start)
    emit("jz", done)
    emit.label(again)
    emit("vmovdqa", MULTIPLIER, f"[{multipliers}+rdx]")
    stored_row(factors, len(factors) - 1, "[rdi+rdx]", first=first)
    emit("add", "rdx", VECTOR)
    emit("jnz", again)
    emit.label(done)


def store_window(width: int) -> None:
    emit("vpxor", WINDOW[width - 1], PRODUCT, PRODUCT)
    for index in range(width):
        emit("vmovdqa", TOTAL[index], WINDOW[index])


def product_strip(width: int, *, first: bool) -> None:
    factors = held(FACTORS, width)
    emit("vmovdqa", MULTIPLIER, "[rcx]")
    stored_row(factors, 0, TOTAL[0], first=first)
    remaining_rows(factors, "rcx", 1, first=first)
    store_window(width)


def square_strip(width: int, *, first: bool) -> None:
    """Row j multiplies digit j by twice each earlier digit of the strip, and by itself."""
    for index in range(width):
        emit("vmovdqa", MULTIPLIER, FACTORS[index])
        emit("vpaddq", PRODUCT, MULTIPLIER, MULTIPLIER)
        emit("vmovdqa", SCRATCH[index], PRODUCT)
        doubled = [SCRATCH[earlier] for earlier in range(index)]
        stored_row([*doubled, MULTIPLIER], max(index - 1, 0), TOTAL[index], first=first)
    remaining_rows(held(SCRATCH, width), "rsi", width, first=first)
    store_window(width)


def reduction_strip(width: int) -> None:
    """Each row takes the lowest digit as its quotient, and adds to the digits above it."""
    lowest, factors = WINDOW[-1], [FACTORS[index] for index in range(width)]
    emit("vmovdqa", lowest, TOTAL[0])
    emit("add", "rdi", VECTOR)
    for index in range(width):
        filled = width - 1 if index else 0
        emit("vpand", MULTIPLIER, lowest, MASK)
        emit("vmovdqa", SCRATCH[index], MULTIPLIER)
        emit("vpsrlvq", lowest, lowest, SHIFT)
        emit("vpaddq", lowest, lowest, TOTAL[index])
        if filled:
            emit("vpaddq", lowest, lowest, WINDOW[0])
        # The product comes last, as it is what the next quotient waits for.
        emit("vpmuludq", PRODUCT, MULTIPLIER, factors[0])
        emit("vpaddq", lowest, lowest, PRODUCT)
        slide(factors, filled)
    emit("vmovdqa", TOTAL[width - 1], lowest)
    remaining_rows(held(SCRATCH, width), "rsi", width, first=False)
    for index in range(width - 1):
        emit("vpaddq", PRODUCT, WINDOW[index], TOTAL[index])
        emit("vmovdqa", TOTAL[index], PRODUCT)


def finish() -> None:
    """The last row of the reduction, by the modulus itself, together with all the carries."""
    carry, mask, shift, column = WINDOW[:4]
    emit("vmovdqa", mask, MASK)
    emit("vmovdqa", shift, SHIFT)
    emit("vmovdqa", column, TOTAL[0])
    emit("vpmuludq", MULTIPLIER, column, NEGATED_INVERSE)
    emit("vpand", MULTIPLIER, MULTIPLIER, mask)
    emit("vpmuludq", PRODUCT, MULTIPLIER, FACTORS[0])
    emit("vpaddq", column, column, PRODUCT)
    emit("vpsrlvq", carry, column, shift)
    emit("shl", "rdx", 5)
    emit("mov", "eax", VECTOR)
    again = emit.new_label()
    emit.label(again)
    emit("vpmuludq", PRODUCT, MULTIPLIER, "[rsi+rax]")
    emit("vpaddq", PRODUCT, PRODUCT, "[rdi+rax]")
    emit("vpaddq", column, PRODUCT, carry)
    emit("vpsrlvq", carry, column, shift)
    emit("vpand", column, column, mask)
    emit("vmovdqa", f"[r8+rax-{VECTOR}]", column)
    emit("add", "rax", VECTOR)
    emit("cmp", "rax", "rdx")
    emit("jne", again)
    emit("vmovdqa", f"[r8+rax-{VECTOR}]", carry)
    emit("vzeroupper")


def strips(width: int) -> dict[str, str]:
    members: dict[str, Callable[[], None]] = {
        "first_product": lambda: product_strip(width, first=True),
        "product": lambda: product_strip(width, first=False),
        "first_square": lambda: square_strip(width, first=True),
        "square": lambda: square_strip(width, first=False),
        "reduction": lambda: reduction_strip(width),
    }
    for member, body in members.items():
        with emit.routine(f"avx2_{member}_{width}", exported=True):
            body()
    return {member: f"avx2_{member}_{width}" for member in members}


def main(folder: Path) -> None:
    rows = [strips(width) for width in range(1, WIDEST + 1)]
    with emit.routine("avx2_finish", exported=True):
        finish()
    emit.write(folder / "avx2_strips.S")
    write_table(
        folder / "avx2_table.c", "arith/x86_64/avx2.h", "avx2_strips avx2_strips_by_width", rows
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
