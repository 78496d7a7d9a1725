"""Builds harness.c with the compiler and flags of the real binary."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import support
from rsalab.platforms import LINUX, WINDOWS, Platform, this_platform
from rsalab.tools.build import workload_sources
from rsalab.tools.cache import digest, made_once
from rsalab.tools.zig import all_flags, compile_program, compiler_version

HARNESS = Path(__file__).with_name("harness.c")
WORKLOAD = support.ROOT / "workload"
VALGRIND_HEADERS = Path("/usr/include/valgrind")


def build_harness(platform, *defines):
    folders = [WORKLOAD / "arith", WORKLOAD / "platform", WORKLOAD / "text"]
    inputs = [file for folder in folders for file in sorted(folder.rglob("*.[chip]*"))]
    marks_secrets = platform == LINUX and VALGRIND_HEADERS.is_dir()
    key = digest(
        *(file.read_bytes() for file in [HARNESS, *inputs] if file.suffix != ".pyc"),
        *all_flags(platform),
        *defines,
        compiler_version(),
        str(marks_secrets),
    )
    program = platform.executable("harness")

    def fill(folder):
        scratch = folder / "scratch"
        sources = [
            source
            for source in workload_sources(platform, scratch)
            if any(map(source.is_relative_to, [scratch, *folders]))
        ]
        if marks_secrets:
            shutil.copytree(VALGRIND_HEADERS, scratch / "valgrind")
        flags = [f"-I{WORKLOAD}", f"-I{scratch}", *defines]
        compile_program(platform, scratch, [HARNESS, *sources], program, flags)
        (scratch / program).rename(folder / program)
        shutil.rmtree(scratch)

    return made_once("arith-harness", f"{platform}-{key[:16]}", program, fill)


@pytest.fixture(scope="session")
def harness(native):
    return native(build_harness(this_platform()))


@pytest.fixture(scope="session")
def harness_wine(under_wine):
    return under_wine(build_harness(WINDOWS))


@pytest.fixture(scope="session")
def harness_model(native):
    """With plain C in place of the IFMA instructions, so it takes the `ifma` path on any CPU."""
    return native(build_harness(this_platform(), "-DIFMA_MODEL"))


@pytest.fixture(scope="session")
def under_valgrind():
    valgrind = support.require_tool("valgrind")
    if this_platform() != LINUX:
        pytest.skip("needs Linux on x86-64")
    if not VALGRIND_HEADERS.is_dir():
        support.missing("Valgrind's headers are not installed")
    return lambda program: replace(program, launcher=(valgrind, "--quiet", "--error-exitcode=99"))


@pytest.fixture(scope="session")
def harness_valgrind(harness, under_valgrind, fast_cpu):
    return under_valgrind(harness)


@pytest.fixture(scope="session")
def model_valgrind(harness_model, under_valgrind):
    return under_valgrind(harness_model)


@pytest.fixture(scope="session")
def qemu_arm():
    """Runs an Arm program with the C library of Debian's libc6-arm64-cross."""
    libraries = Path("/usr/aarch64-linux-gnu")
    if not (libraries / "lib/libc.so.6").exists():
        support.missing("libc6-arm64-cross is not installed")
    return support.require_tool("qemu-aarch64"), "-L", str(libraries)


@pytest.fixture(scope="session")
def harness_arm(native, qemu_arm):
    return native(build_harness(Platform("linux", "aarch64")), qemu_arm)


@pytest.fixture(scope="session")
def fast_cpu():
    """Skips unless the kernel says that this CPU can take the ADX and AVX2 paths."""
    if this_platform() != LINUX:
        pytest.skip("needs Linux on x86-64")
    flags = set(Path("/proc/cpuinfo").read_text().split())
    if not {"adx", "bmi2", "avx2"} <= flags:
        pytest.skip("this CPU lacks ADX or AVX2")
    return flags


@pytest.fixture(scope="session")
def ifma_cpu(fast_cpu):
    if not {"avx512f", "avx512dq", "avx512ifma"} <= fast_cpu:
        pytest.skip("this CPU lacks AVX-512 IFMA; the model's tests cover those kernels")
