"""No variant's decryption branches on, or indexes by, a number that it derives.

The engines' own tests cover the exponents and moduli.
"""

import shutil
from pathlib import Path

import pytest

import support
from rsalab.platforms import LINUX, this_platform
from rsalab.tools.build import source_sha256, workload_sources
from rsalab.tools.cache import digest, made_once
from rsalab.tools.zig import all_flags, compile_program, compiler_version
from workload.reference import SAMPLES, USUAL_VARIANTS, make_key

HARNESS = Path(__file__).with_name("secret_harness.c")
VALGRIND_HEADERS = Path("/usr/include/valgrind")
FOUND_LEAK = 99


@pytest.fixture(scope="session")
def secret_harness(native):
    """Built with the compiler and flags of the real binary, since those decide what branches.
    Valgrind has no AVX-512, so the model stands in for the IFMA instructions."""
    valgrind = support.require_tool("valgrind")
    if this_platform() != LINUX:
        pytest.skip("needs Linux on x86-64")
    if not VALGRIND_HEADERS.is_dir():
        support.missing("Valgrind's headers are not installed")

    def fill(folder):
        scratch = folder / "scratch"
        sources = [
            source
            for source in workload_sources(LINUX, scratch)
            if source.name != "main.c" and source.parent.name != "cli"
        ]
        shutil.copytree(VALGRIND_HEADERS, scratch / "valgrind")
        flags = [f"-I{support.ROOT / 'workload'}", f"-I{scratch}", "-DIFMA_MODEL"]
        compile_program(LINUX, scratch, [HARNESS, *sources], "harness", flags)
        (scratch / "harness").rename(folder / "harness")
        shutil.rmtree(scratch)

    name = digest(source_sha256(), HARNESS.read_bytes(), compiler_version(), *all_flags(LINUX))
    program = made_once("secret-harness", name[:16], "harness", fill)
    return native(program, (valgrind, "--quiet", f"--error-exitcode={FOUND_LEAK}"))


@pytest.mark.parametrize("engine", ["mont", "scalar"])
@pytest.mark.parametrize("variant", USUAL_VARIANTS)
def test_decryption_is_constant_time(secret_harness, variant, engine):
    assert secret_harness(SAMPLES / f"{variant}.key", engine, "bare").stderr == ""


def test_a_branch_on_the_plaintext_would_be_seen(secret_harness):
    done = secret_harness(SAMPLES / "crt.key", "mont", "bare", "leak", check=False)
    assert done.returncode == FOUND_LEAK


@pytest.mark.parametrize("variant", ["crt", "batch-2"])
def test_blinding_and_oaep_decoding_are_constant_time(secret_harness, rsabench, variant, tmp_path):
    key_file = make_key(rsabench, variant, 832).write(tmp_path / "key")
    assert secret_harness(key_file, "scalar", "oaep").stderr == ""
    assert secret_harness(key_file, "scalar", "oaep", "leak", check=False).returncode == FOUND_LEAK
