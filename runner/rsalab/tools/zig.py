"""The C compiler: the Clang inside Zig, with the same flags for every system."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from rsalab.errors import InputError
from rsalab.locations import cache_dir
from rsalab.platforms import WINDOWS, Platform
from rsalab.tools.cache import cached_bytes, digest
from rsalab.tools.commands import run_tool
from rsalab.tools.conda import OLDEST_MACOS
from rsalab.tools.wheels import PythonTool

# Pinned: the compiler is part of what is measured, and builds must be identical.
ZIG_VERSION = "0.17.1"
ZIG = PythonTool(
    "zig", [f"ziglang=={ZIG_VERSION}"], f"ziglang/zig{'.exe' if os.name == 'nt' else ''}", 400
)

TARGETS = {
    Platform("linux", "x86_64"): "x86_64-linux-gnu.2.17",
    Platform("linux", "aarch64"): "aarch64-linux-gnu.2.17",
    Platform("windows", "x86_64"): "x86_64-windows-gnu",
    Platform("macos", "x86_64"): f"x86_64-macos.{OLDEST_MACOS}",
    Platform("macos", "aarch64"): f"aarch64-macos.{OLDEST_MACOS}",
}

COMPILE_FLAGS = (
    "-std=gnu11", "-O2", "-g0", "-mcpu=baseline", "-Wall", "-Wextra", "-Werror",
    # Small copies are still inlined, but the compiler may call nothing beyond the mem* functions.
    "-ffreestanding", "-fbuiltin", "-fno-builtin-strlen", "-fno-builtin-wcslen",
    "-fno-builtin-bcmp", "-fno-builtin-bzero", "-fno-builtin-memchr",
    "-fno-builtin-memset_pattern16",
    "-DRSABENCH_OWN_MEMORY_FUNCTIONS", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=0",
    # Each system has its own default for these, and a default must not decide a comparison.
    "-fno-stack-protector", "-fomit-frame-pointer", "-fvisibility=hidden", "-fPIC",
    # The same function then has the same place in a cache line, whatever is linked before it.
    "-falign-functions=64",
)  # fmt: skip

_STACK_BYTES = 8 << 20  # Linux's usual limit, and STACK_BYTES in platform/system.h
# No system gets the compiler's run-time library, which also takes longer to build than rsabench.
_LINK_FLAGS = {
    "linux": ("-s", "-rtlib=none", "-pthread"),
    "macos": ("-s", "-rtlib=none"),
    "windows": (
        "-s", "-nostdlib", "-lkernel32", "-Wl,--entry,rsabench_start",
        "-Wl,--subsystem,console", f"-Wl,--stack,{_STACK_BYTES}",
    ),
}  # fmt: skip

# Wine copies code that does not begin on a page of its file into scattered pages, where it can run
# 4% slower. Zig refuses the option, but its Windows linker also reads it from `_LINK_`.
_PAGE_ALIGNED = "/filealign:4096"

CACHE_VARIABLES = ("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR")
# Whatever else is set (CPATH, LIBRARY_PATH, ZIG_*, NIX_*) could change the program.
_INHERITED = {"PATH", "HOME", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "LOCALAPPDATA"}


def compiler_version() -> str:
    return f"zig {ZIG_VERSION}"


def zig_program() -> Path:
    return ZIG.folder() / ZIG.file


def _environment(folder: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
    # Zig does not check what it has cached, and links an emptied start-up file without complaint.
    caches = dict.fromkeys(CACHE_VARIABLES, str(folder / "zig-cache"))
    return kept | caches | {"_LINK_": _PAGE_ALIGNED}


def all_flags(platform: Platform) -> tuple[str, ...]:
    """All the options that shape the program."""
    aligned = [_PAGE_ALIGNED] * (platform.os == "windows")
    return (*_target(platform), *COMPILE_FLAGS, *_LINK_FLAGS[platform.os], *aligned)


def compile_program(
    platform: Platform,
    folder: Path,
    sources: Sequence[Path],
    program: str,
    flags: Sequence[str],
    headers_digest: str | None = None,
    uncached: Sequence[Path] = (),
) -> Path:
    """Builds `program` in `folder`. Relative paths keep the folder's name out of the result.

    Given a digest of all that the sources may include, it reuses the objects of earlier builds.
    `uncached` are further sources, which that digest does not cover.
    """
    from concurrent.futures import ThreadPoolExecutor  # slow to load, and seldom needed

    setting = digest(compiler_version(), *all_flags(platform), *flags, headers_digest or "")
    sources, cc = [*sources, *uncached], compiler(platform, folder)

    def compile_one(number: int) -> str:
        source, output = sources[number], folder / f"{number}.o"

        def compiled() -> bytes:
            cc(*COMPILE_FLAGS, *flags, "-c", source.as_posix(), "-o", output.name)
            return output.read_bytes()

        if headers_digest and source not in uncached:
            key = digest(setting, source.as_posix(), (folder / source).read_bytes())
            output.write_bytes(cached_bytes(cache_dir("objects") / f"{key[:32]}.o", compiled))
        else:
            compiled()
        return output.name

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_one, range(len(sources))))
    cc("-O2", *objects, *_LINK_FLAGS[platform.os], "-o", program)
    return folder / program


def compile_windows_library(folder: Path, source: Path, name: str, *libraries: str) -> Path:
    """A DLL with no C library, whose entry point is `start`."""
    cc = compiler(WINDOWS, folder)
    cc(*COMPILE_FLAGS, "-c", str(source), "-o", "library.o")
    bare = ("-shared", "-nostdlib", "-Wl,--entry,start")
    cc("library.o", *bare, *(f"-l{each}" for each in libraries), "-o", name)
    return folder / name


def _target(platform: Platform) -> tuple[str, str]:
    if platform not in TARGETS:
        known = ", ".join(map(str, TARGETS))
        raise InputError(f"rsabench cannot be built for {platform}. It builds for {known}.")
    return "-target", TARGETS[platform]


def compiler(platform: Platform, folder: Path) -> Callable[..., None]:
    """`zig cc` for that platform, run in `folder`."""
    target, zig = _target(platform), zig_program()
    failure, environment = f"The compiler failed for {platform}", _environment(folder)
    return lambda *words: run_tool(failure, [zig, "cc", *target, *words], folder, environment)
