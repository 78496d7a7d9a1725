"""The real instructions of the IFMA kernels, which Valgrind cannot run.

Secrets lie in vector and mask registers. If no instruction takes them from there to a general
register, the flags or an address, then none steers a branch or a load.
"""

import re
import subprocess
import tempfile
from pathlib import Path

import pytest

import support
from rsalab.platforms import LINUX, WINDOWS, this_platform
from rsalab.tools.build import source_sha256
from rsalab.tools.cache import digest, made_once
from rsalab.tools.zig import CACHE_VARIABLES, COMPILE_FLAGS, TARGETS, compiler_version, zig_program

WORKLOAD = support.ROOT / "workload"
KERNELS = sorted((WORKLOAD / "arith" / "ifma").glob("*.c"))
SECRET_REGISTER = r"\b(?:[xyz]mm\d+|k[0-7])\b"
# None of these sets the flags, or takes a time that depends on its operands.
HARMLESS = re.compile(
    r"vpmadd52[lh]uq|vp(add|sub|srl|sll|erm|cmpeq|cmpgt)q|vpcmpeqd|vptestnmq|vpternlog[dq]"
    r"|vp(and|x?or)[dq]?|v(and|x?or)ps|vmov(dq[au](64)?|[au]ps)|vp?broadcast(q|sd)|k(add|xor)b|kmovw"
)


def functions_in(source, platform):
    """The instructions of each function that uses AVX-512, as the real flags compile it."""
    if this_platform() != LINUX:
        pytest.skip("needs the objdump of Linux on x86-64")
    flags = ["-target", TARGETS[platform], *COMPILE_FLAGS]

    def fill(folder):
        command = [zig_program(), "cc", *flags, f"-I{WORKLOAD}", "-c", source, "-o", folder / "o"]
        with tempfile.TemporaryDirectory() as cache:
            subprocess.run(command, check=True, env=dict.fromkeys(CACHE_VARIABLES, cache))

    name = digest(source_sha256(), source.read_bytes(), compiler_version(), *flags)[:16]
    command = [support.require_tool("objdump"), "-d", "-Mintel", "--no-show-raw-insn"]
    listing = subprocess.check_output([*command, made_once("kernels", name, "o", fill)], text=True)
    parts = re.split(r"^[0-9a-f]+ <(\w+)>:$", listing, flags=re.MULTILINE)
    return {
        name: re.findall(r"^ *[0-9a-f]+:\t([^#\n]*)", body, re.MULTILINE)
        for name, body in zip(parts[1::2], parts[2::2], strict=True)
        if "zmm" in body
    }


def leaks(instruction):
    if not re.search(SECRET_REGISTER, instruction):
        return False
    mnemonic, operands = instruction.split(maxsplit=1)
    destination, address = operands.split(",")[0], re.search(r"\[.*\]", operands)
    return bool(
        not HARMLESS.fullmatch(mnemonic)
        or not re.match(rf"{SECRET_REGISTER}|ZMMWORD PTR", destination)
        or (address and (re.search(SECRET_REGISTER, address[0]) or "{k" in operands))
    )


@pytest.mark.parametrize("platform", [LINUX, WINDOWS], ids=str)
@pytest.mark.parametrize("source", KERNELS, ids=lambda source: source.name)
def test_no_secret_leaves_the_vector_registers(source, platform):
    functions = functions_in(source, platform)
    assert functions
    assert {line for body in functions.values() for line in body if leaks(line)} == set()


def test_the_check_catches_each_kind_of_leak():
    functions = functions_in(Path(__file__).with_name("leaky_kernels.c"), LINUX)
    assert [any(map(leaks, body)) for body in functions.values()] == [True] * 3


@pytest.mark.parametrize("source", KERNELS, ids=lambda source: source.name)
def test_linux_and_windows_run_the_same_vector_instructions(source):
    def vector_code(platform):
        return {
            name: [re.sub(r"\[.*\]", "[]", line).strip() for line in body if "zmm" in line]
            for name, body in functions_in(source, platform).items()
        }

    assert vector_code(LINUX) == vector_code(WINDOWS)
