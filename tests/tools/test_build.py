"""`rsalab build`: cached by content, safe in parallel, and the same bytes from anywhere."""

import os
import re
import shutil
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import support
from rsalab.platforms import LINUX, WINDOWS, Platform
from rsalab.tools.build import build_rsabench

ELF_MACHINE = slice(18, 20)


def copy_of_checkout(folder, workload="workload"):
    for part in ("runner", "analysis", workload):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(support.ROOT / part, folder / part, ignore=ignored)

    def build(*arguments, **variables):
        packages = os.pathsep.join(str(folder / part) for part in ("runner", "analysis"))
        places = {"PYTHONPATH": packages, "RSALAB_CACHE": str(folder / "ca ché")}
        return support.rsalab("build", *arguments, env=os.environ | places | variables, cwd=folder)

    return build


def built(done):
    assert done.returncode == 0, done.stderr
    [path] = done.stdout.splitlines()
    return Path(path)


def imports_of(program):
    tool = support.require_tool("x86_64-w64-mingw32-objdump")
    return subprocess.check_output([tool, "-p" if program.suffix else "-T", program], text=True)


@pytest.mark.parametrize("platform", [LINUX, WINDOWS], ids=str)
def test_another_folder_cache_and_environment_give_the_same_bytes(tmp_path, platform):
    folder = tmp_path / "un autre dépôt"
    build = copy_of_checkout(folder)
    usual = build_rsabench(platform)
    for source in (folder / "workload").rglob("*.[ch]"):
        source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / "stdint.h").write_text("#error CPATH was heeded\n")

    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(build, "--os", platform.os, CPATH=str(tmp_path)) for _ in range(3)]
    [path] = {built(call.result()) for call in calls}
    assert path.is_relative_to(folder)
    assert path.read_bytes() == usual.read_bytes()
    assert sum("Building" in call.result().stderr for call in calls) == 1


def test_an_edit_rebuilds_and_a_warning_fails(tmp_path):
    build = copy_of_checkout(tmp_path, "workload/platform")
    main, generator = tmp_path / "workload/main.c", tmp_path / "workload/generate_answer.py"
    program = "extern int answer; int rsabench_main(int c, char **v) { return answer + c + !v; }\n"
    writer = "import sys; open(sys.argv[1] + '/answer.c', 'w').write('int answer = {};')\n"
    main.write_text(program)
    generator.write_text(writer.format(1))
    first = built(build("--os", "windows"))
    generator.write_text(writer.format(2))
    assert built(build("--os", "Windows")).read_bytes() != first.read_bytes()

    main.write_text(program.replace("return", "int spare; return"))
    failed = build("--os", "windows")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "unused variable 'spare'" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert not list(tmp_path.rglob("*.partial"))

    main.write_text(program)
    generator.write_text(writer.format(1))
    again = build("--os", "windows")
    assert (built(again), again.stderr) == (first, "")


def test_windows_code_begins_on_a_page_of_its_file():
    program = build_rsabench(WINDOWS).read_bytes()
    (header,) = struct.unpack_from("<I", program, 0x3C)
    section_alignment, file_alignment = struct.unpack_from("<II", program, header + 56)
    assert section_alignment == file_alignment == 4096


def test_windows_needs_kernel32_alone():
    libraries = re.findall(r"DLL Name: (\S+)", imports_of(build_rsabench(WINDOWS)))
    assert [name.lower() for name in libraries] == ["kernel32.dll"]


def test_linux_takes_no_memory_function_from_its_c_library():
    listing = imports_of(build_rsabench(LINUX))
    assert "clock_gettime" in listing
    assert not re.search(r"\b(memcpy|memmove|memset|memcmp|bcmp|bzero)\b", listing)
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", listing))) <= 17


def test_linux_on_arm_builds():
    path = built(support.rsalab("build", "--os", "linux", "--arch", "arm64"))
    assert path.read_bytes()[ELF_MACHINE] == b"\xb7\x00"


def test_the_layer_builds_for_macos(build_harness):
    assert build_harness(Platform("macos", "aarch64")).read_bytes()[:4] == b"\xcf\xfa\xed\xfe"


def test_a_platform_that_we_cannot_build_for_is_refused():
    done = support.rsalab("build", "--os", "windows", "--arch", "aarch64")
    assert done.returncode == 2
    assert "windows-x86_64" in done.stderr
