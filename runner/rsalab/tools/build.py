"""Builds rsabench for any platform, once for each state of its source."""

import subprocess
import sys
import tempfile
from pathlib import Path

from rsalab.console import note
from rsalab.errors import RsalabError
from rsalab.locations import shipped
from rsalab.platforms import Platform
from rsalab.tools.cache import digest, made_once
from rsalab.tools.zig import all_flags, compile_program, compiler_version
from rsalab_analysis.files import rename_patiently

__all__ = [
    "build_rsabench", "compiler_version", "platform_sources", "source_sha256", "workload_sources",
]  # fmt: skip

_SOURCE_SUFFIXES = {".c", ".h", ".S", ".inc", ".py"}
_NEVER_INCLUDED = {".c", ".S", ".py"}  # name a file .inc to include it in another


def build_rsabench(platform: Platform) -> Path:
    source = _read_source()
    key = digest(_source_digest(source), compiler_version(), *all_flags(platform))
    program = platform.executable("rsabench")

    def fill(folder: Path) -> None:
        note(f"Building rsabench for {platform}.")
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            rename_patiently(_build(source, platform, Path(scratch), program), folder / program)

    return made_once("rsabench", f"{platform}-{key[:16]}", program, fill)


def source_sha256() -> str:
    return _source_digest(_read_source())


def workload_sources(platform: Platform, outdir: Path) -> list[Path]:
    """Runs the generators into `outdir`, and lists every file to compile."""
    return _sources(shipped("workload"), platform, outdir)


def platform_sources(platform: Platform, workload: Path | None = None) -> list[Path]:
    """The platform layer alone. With an `rsabench_main`, it makes a program."""
    folder = (workload or shipped("workload")) / "platform"
    system = "windows" if platform.os == "windows" else "posix"
    return _listed(folder, "*.c") + _listed(folder / system, "*.c")


def _listed(folder: Path, pattern: str) -> list[Path]:
    """In an order that is the same on every system, without editors' hidden files."""
    found = (path for path in folder.glob(pattern) if not path.name.startswith("."))
    return sorted(found, key=Path.as_posix)


def _read_source() -> dict[str, bytes]:
    workload = shipped("workload")
    return {
        # Git on Windows may check text out with CRLF, and it is still the same source.
        path.relative_to(workload).as_posix(): path.read_bytes().replace(b"\r\n", b"\n")
        for path in _listed(workload, "**/*")
        if path.suffix in _SOURCE_SUFFIXES
    }


def _source_digest(source: dict[str, bytes]) -> str:
    return digest(*(digest(name, content) for name, content in source.items()))


def _build(source: dict[str, bytes], platform: Platform, scratch: Path, program: str) -> Path:
    """Compiles the very bytes that were hashed, so an edit meanwhile cannot spoil the cache."""
    for name, content in source.items():
        copy = scratch / "workload" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    files = _sources(scratch / "workload", platform, scratch / "generated")
    relative = [path.relative_to(scratch) for path in files]
    headers = digest(
        *(
            digest(path.relative_to(scratch).as_posix(), path.read_bytes())
            for path in _listed(scratch, "**/*")
            if path.is_file() and path.suffix not in _NEVER_INCLUDED
        )
    )
    includes = ["-Iworkload", "-Igenerated"]
    return compile_program(platform, scratch, relative, program, includes, headers)


def _sources(workload: Path, platform: Platform, outdir: Path) -> list[Path]:
    outdir.mkdir(parents=True, exist_ok=True)
    for generator in _listed(workload, "**/generate_*.py"):
        _generate(generator, outdir)
    portable = [
        path
        for path in _listed(workload, "**/*.c")
        if not path.is_relative_to(workload / "platform")
    ]
    return _listed(outdir, "**/*.[cS]") + portable + platform_sources(platform, workload)


def _generate(generator: Path, outdir: Path) -> None:
    done = subprocess.run(
        [sys.executable, "-B", generator, outdir],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode != 0:
        raise RsalabError(f"The generator {generator.name} failed:\n{done.stderr.rstrip()}")
