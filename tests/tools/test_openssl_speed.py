"""The `openssl` engine, against the real program on Linux and under Wine."""

import subprocess

import pytest

from rsalab.errors import RsalabError
from rsalab.platforms import LINUX, WINDOWS
from rsalab.programs.openssl_speed import most_primes, read_speed, speed_job
from rsalab.programs.openssl_speed import unsupported_reason as reason
from rsalab.targets.base import JobResult
from rsalab.tools.openssl import OPENSSL_VERSION, openssl_folder
from rsalab_analysis.importing.openssl_speed import openssl_facts
from rsalab_analysis.runs.cell import Cell

SIGN = Cell("crt", "openssl", 1, 1024, "sign")
VERIFY = SIGN._replace(operation="verify")


@pytest.fixture(params=[LINUX, WINDOWS], ids=str)
def platform(request):
    return request.param


@pytest.fixture
def openssl(request, platform):
    wrap = request.getfixturevalue("under_wine" if platform == WINDOWS else "native")
    return wrap(openssl_folder(platform) / "bin" / platform.executable("openssl"))


def run_until_stop(openssl, job, folder):
    (folder / "openssl").symlink_to(openssl.path.parents[1])
    options = {"cwd": folder, "env": openssl.environment, "stderr": subprocess.PIPE}
    said = b""
    with subprocess.Popen([*openssl.launcher, *job.argv], **options) as process:
        for line in process.stderr:
            said += line
            if line.startswith(job.stop_at.encode()):
                break
        assert process.poll() is None, "it had further loops to run"
        process.kill()
    return JobResult(0, "", said.decode())


@pytest.mark.parametrize("variant", ["crt", "multiprime-3"])
def test_one_job_gives_both_figures(openssl, platform, variant, tmp_path):
    sign, verify = SIGN._replace(variant=variant), VERIFY._replace(variant=variant)
    job = speed_job(platform, sign, 0.2)
    assert job == speed_job(platform, verify, 0.2)
    assert "-elapsed" in job.argv  # without it, the seconds are CPU time
    assert ("-primes" in job.argv) == (variant != "crt")
    result = run_until_stop(openssl, job, tmp_path)
    (signs, sign_seconds), (checks, check_seconds) = (read_speed(result, c) for c in (sign, verify))
    assert 0 < signs < checks
    assert f"+R1:{signs}:1024:{sign_seconds:.2f}" in result.stderr
    assert f"+R2:{checks}:1024:{check_seconds:.2f}" in result.stderr


def test_both_builds_have_their_assembly(openssl, platform):
    facts = openssl_facts(openssl("version", "-a").stdout)
    assert facts["openssl_version"] == OPENSSL_VERSION
    assert facts["openssl_platform"] == ("VC-WIN64A" if platform == WINDOWS else "linux-x86_64")
    assert facts["openssl_assembly"] is True
    assert facts["openssl_cpu"].startswith("OPENSSL_ia32cap=0x")


@pytest.mark.parametrize(
    ("text", "assembly"),
    [
        ("platform: mingw64\r\nCPUINFO: N/A\r\n", False),
        ("platform: linux-ppc64le\nCPUINFO: N/A\n", None),
        ("compiler: gcc -DOPENSSL_NO_ASM\n", False),
        ("compiler: gcc -DOPENSSL_BN_ASM_MONT5\n", True),
        ("compiler: information not available\n", None),
    ],
)
def test_assembly_in_other_builds(text, assembly):
    assert openssl_facts(text).get("openssl_assembly") is assembly


@pytest.mark.parametrize("bits", [512, 1024, 3072, 4096, 7680])
def test_one_prime_more_than_we_allow_is_what_openssl_refuses(native, bits):
    allowed, refused = (
        SIGN._replace(bits=bits, variant=f"multiprime-{most_primes(bits) + more}")
        for more in (0, 1)
    )
    assert reason(allowed) is None
    assert f"at most {most_primes(bits)} primes" in reason(refused)
    openssl = native(openssl_folder(LINUX) / "bin/openssl")
    options = ["-pkeyopt", f"bits:{bits}", "-pkeyopt", f"primes:{most_primes(bits) + 1}"]
    assert (
        "prime num invalid" in openssl("genpkey", "-algorithm", "RSA", *options, check=False).stderr
    )


@pytest.mark.parametrize(
    "change",
    [{"variant": "standard"}, {"operation": "keygen"}, {"threads": 2}, {"bits": 1536}],
    ids=str,
)
def test_work_that_openssl_does_not_do_is_unsupported(change):
    assert reason(SIGN) is None
    assert "openssl speed" in reason(SIGN._replace(**change))


@pytest.mark.parametrize(
    "said",
    [
        "RSA sign setup failure.  No RSA sign will be done.\n",
        "+R1:-1:1024:0.00\n",
        "+R1:900:2048:1.00\n",
        "+R1:900:1024:1.\n",
        "+R19:900:1024:1.00\n",
    ],
)
def test_a_failed_or_foreign_loop_gives_no_figure(said):
    with pytest.raises(RsalabError, match="gave no figure"):
        read_speed(JobResult(0, "", said), SIGN)
