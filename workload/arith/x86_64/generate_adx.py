"""Writes the MULX/ADX kernels for every limb count: `python generate_adx.py OUTDIR`.

Each count gets a product, a square and a Montgomery reduction, made of strips of near-equal width.
Short numbers are unrolled in full. Longer ones would overflow the CPU's cache of decoded
instructions, so they call strips that loop. adx.h describes the exported kernels.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from adx_strips import COMPLEMENT, NEGATED_INVERSE, RSI, WINDOW, Frame, LoopedStrip, UnrolledStrip
from assembly import Array, Listing, write_table

MAX_LIMBS = 128
LONGEST_UNROLLED = 22
SAVED = ["rbx", "rbp", "r12", "r13", "r14", "r15"]
RDI = Array("rdi")
# Exported kernels call a body for their limb count, and a body calls the strips that loop.
KERNEL, BODY, LOOP = Frame(0), Frame(1), Frame(2)

emit = Listing()


def strips(limbs: int) -> list[tuple[int, int]]:
    """The start and width of each strip."""
    widest = len(WINDOW) - 1 if limbs <= LONGEST_UNROLLED else len(WINDOW)
    count = -(-limbs // widest)
    starts = [limbs * index // count for index in range(count + 1)]
    return [(starts[index], starts[index + 1] - starts[index]) for index in range(count)]


def enter_strip(copied: int) -> None:
    """A strip that loops is called with its own limbs at RSI, its total at RDI, its multipliers at
    RCX, and its number of rows in RDX."""
    for index in range(copied):
        emit("mov", "rax", RSI[index])
        emit("mov", LOOP.factors[index], "rax")
    emit("mov", LOOP["total"], "rdi")
    emit("sub", "rcx", "rdi")
    emit("mov", LOOP["distance"], "rcx")
    emit("lea", "rdx", "[rdi+8*rdx]")
    emit("mov", LOOP["end"], "rdx")


def call_strip(name: str, total: int, rows: int) -> None:
    emit("lea", "rdi", BODY.wide[total])
    emit("mov", "edx", rows)
    emit("call", name)


def looped_strips(width: int) -> None:
    for first in (True, False):
        strip = LoopedStrip(emit, LOOP, width, first)
        with emit.routine(f"product_strip_{width}_{first:d}"):
            enter_strip(width)
            strip.product(LOOP.factors)
        with emit.routine(f"triangle_strip_{width}_{first:d}"):
            enter_strip(width)
            strip.triangle(LOOP.factors)
    with emit.routine(f"reduction_strip_{width}"):
        enter_strip(0)
        strip.keep_reduction(strip.reduction(LOOP.low_modulus, LOOP["inverse"]))


def diagonal_step(a: Array, wide: Array, index: int) -> None:
    """Doubles two limbs of the triangle, and adds the square of a limb."""
    emit("mov", "rdx", a[index])
    emit("mulx", "rdx", "rax", "rdx")
    for at, half in ((2 * index, "rax"), (2 * index + 1, "rdx")):
        emit("mov", "rbx", wide[at])
        emit("adcx", "rbx", "rbx")
        emit("adox", "rbx", half)
        emit("mov", wide[at], "rbx")


def subtraction_step(out: str, limb: str, complement: str) -> None:
    """Subtracts the modulus unless the zero flag is set, which ADCX leaves alone."""
    emit("mov", "rax", limb)
    emit("adcx", "rax", complement)
    emit("cmovz", "rax", limb)
    emit("mov", out, "rax")


def end_submul() -> None:
    """The last step leaves its high half in R8. With both carries, that is the borrow."""
    emit("mov", "eax", 0)
    emit("adox", "r8", "rax")
    emit("cmc")
    emit("adc", "rax", "r8")


def submul_step(index: int) -> None:
    """Adds the complement of a limb of the product; the carry flag is the inverse of a borrow."""
    high, previous = ("r8", "r9") if index % 2 else ("r9", "r8")
    emit("mulx", high, "rax", RSI[index])
    emit("adox", "rax", previous)
    emit("not", "rax")
    emit("adcx", "rax", RDI[index])
    emit("mov", RDI[index], "rax")


def passes() -> None:
    """Unrolled passes that all lengths share. Pointers are to the ends of the numbers, and a caller
    enters as many steps before the end as it has limbs."""
    for name, step in {
        "diagonal": lambda i: diagonal_step(RSI, RDI, i),
        "subtract": lambda i: subtraction_step(Array("rbx")[i], RDI[i], RSI[i]),
        "submul": submul_step,
    }.items():
        with emit.routine(f"{name}_pass"):
            for left in range(MAX_LIMBS, 0, -1):
                emit.label(f"{name}_{left}")
                step(-left)
            if name == "submul":
                end_submul()


def point(register: str, slot: str, index: int) -> None:
    emit("mov", register, BODY[slot])
    if index:
        emit("add", register, 8 * index)


def product_body(limbs: int) -> None:
    for start, width in strips(limbs):
        point("rsi", "a", start)
        if limbs <= LONGEST_UNROLLED:
            UnrolledStrip(emit, BODY, width, start == 0, start, limbs, None).product(RSI)
        else:
            point("rcx", "b", 0)
            call_strip(f"product_strip_{width}_{start == 0:d}", start, limbs)


def square_body(limbs: int) -> None:
    emit("mov", "qword ptr " + BODY.wide[0], 0)
    if limbs <= LONGEST_UNROLLED:
        point("rsi", "a", 0)
        for start, width in strips(limbs):
            a = RSI + start
            UnrolledStrip(emit, BODY, width, start == 0, 2 * start, limbs - start, a).triangle(a)
        emit("xor", "eax", "eax")
        for index in range(limbs):
            diagonal_step(RSI, BODY.wide, index)
        return
    for start, width in strips(limbs):
        point("rsi", "a", start)
        emit("mov", "rcx", "rsi")
        call_strip(f"triangle_strip_{width}_{start == 0:d}", 2 * start, limbs - start)
    point("rsi", "a", limbs)
    emit("lea", "rdi", BODY.wide[2 * limbs])
    emit("xor", "eax", "eax")
    emit("jmp", f"diagonal_{limbs}")


def reduction_body(limbs: int) -> None:
    emit("mov", BODY["carry"], 0)
    point("rsi", "m", 0)
    if limbs <= LONGEST_UNROLLED:
        for start, width in strips(limbs):
            strip = UnrolledStrip(emit, BODY, width, False, start, limbs, RSI)
            end = strip.reduction(RSI, RSI[NEGATED_INVERSE])
            if start + width < limbs:
                strip.keep_reduction(end)
        point("rbx", "out", 0)
        emit("test", "rax", "rax")
        result = [BODY.wide[limbs + index] for index in range(start)] + WINDOW[:width]
        for index, limb in enumerate(result):
            subtraction_step(Array("rbx")[index], limb, RSI[COMPLEMENT + index])
        return
    emit("mov", "rax", RSI[NEGATED_INVERSE])
    emit("mov", BODY["inverse"], "rax")
    for index in range(0, len(WINDOW), 2):
        emit("movups", "xmm0", RSI[index])
        emit("movups", BODY.low_modulus[index], "xmm0")
    for start, width in strips(limbs):
        point("rcx", "m", 0)
        call_strip(f"reduction_strip_{width}", start, limbs)
    point("rsi", "m", COMPLEMENT + limbs)
    emit("lea", "rdi", BODY.wide[2 * limbs])
    point("rbx", "out", limbs)
    emit("cmp", BODY["carry"], 0)
    emit("jmp", f"subtract_{limbs}")


@contextmanager
def kernel(name: str, limbs: int, arguments: list[str]) -> Iterator[None]:
    """A System V function. Its frame is under a page, so Windows needs no stack probe."""
    size = (KERNEL.wide + 2 * limbs).offset
    with emit.routine(f"adx_{name}_{limbs}", exported=True):
        for register in SAVED:
            emit("push", register)
        emit("sub", "rsp", size)
        for slot, register in zip(arguments, ["rdi", "rsi", "rdx", "rcx"], strict=False):
            emit("mov", KERNEL[slot], register)
        emit("mov", KERNEL["zero"], 0)
        yield
        emit("add", "rsp", size)
        for register in reversed(SAVED):
            emit("pop", register)


def copy(to: Array, source: Array, limbs: int) -> None:
    again = emit.new_label()
    emit("lea", "rdi", to[0])
    emit("lea", "rsi", source[0])
    emit("xor", "ecx", "ecx")
    emit.label(again)
    emit("mov", "rax", "[rsi+8*rcx]")
    emit("mov", "[rdi+8*rcx]", "rax")
    emit("inc", "ecx")
    emit("cmp", "ecx", limbs)
    emit("jne", again)


def kernels(limbs: int) -> dict[str, str]:
    for body in (product_body, square_body, reduction_body):
        with emit.routine(f"{body.__name__}_{limbs}"):
            body(limbs)
    with kernel("multiply", limbs, ["m", "out", "a", "b"]):
        emit("call", f"product_body_{limbs}")
        emit("call", f"reduction_body_{limbs}")
    with kernel("square", limbs, ["m", "out", "a", "times"]):
        again = emit.new_label()
        emit.label(again)
        emit("call", f"square_body_{limbs}")
        emit("call", f"reduction_body_{limbs}")
        emit("mov", "rax", KERNEL["out"])
        emit("mov", KERNEL["a"], "rax")
        emit("dec", KERNEL["times"])
        emit("jnz", again)
    with kernel("reduce", limbs, ["m", "out"]):
        copy(KERNEL.wide, Array("rdx"), 2 * limbs)
        emit("call", f"reduction_body_{limbs}")
    for name, body in (("wide_product", product_body), ("wide_square", square_body)):
        with kernel(name, limbs, ["out", "a", "b"]):
            emit("call", f"{body.__name__}_{limbs}")
            emit("mov", "rdx", KERNEL["out"])
            copy(Array("rdx"), KERNEL.wide, 2 * limbs)
    with emit.routine(f"adx_submul_{limbs}", exported=True):
        emit("add", "rdi", 8 * limbs)
        emit("add", "rsi", 8 * limbs)
        emit("xor", "r8d", "r8d")
        emit("xor", "r9d", "r9d")
        emit("stc")
        emit("jmp", f"submul_{limbs}")
    members = ["multiply", "square", "reduce", "wide_product", "wide_square", "submul"]
    return {member: f"adx_{member}_{limbs}" for member in members}


def main(folder: Path) -> None:
    lengths = range(1, MAX_LIMBS + 1)
    for width in sorted({width for n in lengths[LONGEST_UNROLLED:] for _, width in strips(n)}):
        looped_strips(width)
    passes()
    rows = [kernels(limbs) for limbs in lengths]
    emit.write(folder / "adx_kernels.S")
    write_table(
        folder / "adx_table.c", "arith/x86_64/adx.h", "limb_kernels adx_kernels_by_limbs", rows
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
