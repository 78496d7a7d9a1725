"""OpenSSL accepts our keys, signatures and ciphertexts, and we accept its."""

import re
import subprocess

import pytest

import support
from workload.reference import Key, apply, make_key

MESSAGE = b"A message of no particular length.\n"
PSS = "dgst -sha256 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:32"
OAEP = "pkeyutl -inkey key.pem -pkeyopt rsa_padding_mode:oaep -pkeyopt rsa_oaep_md:sha256"


@pytest.fixture
def openssl(tmp_path):
    program = support.require_tool("openssl")
    (tmp_path / "message").write_bytes(MESSAGE)

    def call(arguments):
        command = [program, *arguments.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return call


@pytest.mark.parametrize(
    ("variant", "bits"),
    [("standard", 512), ("crt", 2048), ("multiprime-4", 4096), ("multipower", 1088),
     ("rebalanced", 1024), ("rprime", 1024), ("scheme-a", 1024), ("scheme-b", 1024),
     ("batch-2", 1024), ("bmrsa", 2304), ("dual", 1024)],
)  # fmt: skip
def test_openssl_verifies_ours(rsabench, openssl, variant, bits, tmp_path):
    key = make_key(rsabench, variant, bits)
    lines = [MESSAGE.hex()] * len(key.public_keys)
    signatures = apply(rsabench, key.write(tmp_path / "key"), "sign", lines).stdout.split()
    for (n, e), signature in zip(key.public_keys, signatures, strict=True):
        fields = f"asn1=SEQUENCE:key\n[key]\nn=INTEGER:0x{n:x}\ne=INTEGER:0x{e:x}\n"
        (tmp_path / "public.txt").write_text(fields)
        openssl("asn1parse -genconf public.txt -out public.der")
        openssl("rsa -RSAPublicKey_in -inform DER -in public.der -pubout -out public.pem")
        (tmp_path / "signature").write_bytes(bytes.fromhex(signature))
        verify = "dgst -sha256 -verify public.pem -signature signature"
        assert openssl(f"{verify} message") == "Verified OK\n"
        assert openssl(f"{verify} public.txt") != "Verified OK\n"


def exchange_pss_and_oaep(program, openssl, key_file, folder):
    """With the same key in key.pem."""

    def ours(operation, line):
        return apply(program, key_file, operation, [line]).stdout.strip()

    (folder / "ours").write_bytes(bytes.fromhex(ours("sign-pss", MESSAGE.hex())))
    assert openssl(f"{PSS} -prverify key.pem -signature ours message") == "Verified OK\n"
    openssl(f"{PSS} -sign key.pem -out theirs message")
    assert ours("verify-pss", f"{MESSAGE.hex()} {(folder / 'theirs').read_bytes().hex()}") == "ok"
    (folder / "ours").write_bytes(bytes.fromhex(ours("encrypt-oaep", MESSAGE.hex())))
    assert openssl(f"{OAEP} -decrypt -in ours") == MESSAGE.decode()
    openssl(f"{OAEP} -encrypt -in message -out theirs")
    assert ours("decrypt-oaep", (folder / "theirs").read_bytes().hex()) == MESSAGE.hex()


@pytest.mark.parametrize(
    ("variant", "bits"),
    [("standard", 832), ("crt", 2048), ("multiprime-3", 1024), ("multiprime-4", 4096),
     ("rebalanced", 1024), ("rprime", 1024), ("scheme-a", 1024), ("scheme-b", 1024)],
)  # fmt: skip
def test_openssl_uses_an_exported_key(rsabench, openssl, variant, bits, tmp_path):
    key_file = make_key(rsabench, variant, bits).write(tmp_path / "key")
    exported = rsabench("export", "--key", key_file).stdout
    (tmp_path / "key.pem").write_text(exported)
    assert openssl("pkey -check -in key.pem") == f"Key is valid\n{exported}"
    exchange_pss_and_oaep(rsabench, openssl, key_file, tmp_path)


@pytest.mark.parametrize(
    ("variant", "bits", "primes"),
    [("standard", 1024, 2), ("crt", 2048, 2), ("crt", 1025, 2), ("crt", 1040, 2),
     ("multiprime-3", 2048, 3)],
)  # fmt: skip
def test_we_verify_and_match_openssl(any_rsabench, openssl, variant, bits, primes, tmp_path):
    openssl(f"genrsa -primes {primes} -out key.pem {bits}")
    openssl("dgst -sha256 -sign key.pem -out signature message")
    openssl("rsa -in key.pem -traditional -out pkcs1.pem")
    found = re.findall(r"INTEGER +:(\w+)", openssl("asn1parse -in pkcs1.pem"))
    places = {"n": 1, "e": 2, "d": 3, "p1": 4, "p2": 5} | ({"p3": 9} if primes == 3 else {})
    key = Key(variant, {name: int(found[place], 16) for name, place in places.items()})
    key_file, signature = key.write(tmp_path / "key"), (tmp_path / "signature").read_bytes().hex()
    lines = [f"{MESSAGE.hex()} {signature}", f"{MESSAGE[1:].hex()} {signature}"]
    assert apply(any_rsabench, key_file, "verify", lines).stdout == "ok\nbad\n"
    assert apply(any_rsabench, key_file, "sign", [MESSAGE.hex()]).stdout == f"{signature}\n"
    if bits == 1025 or primes == 3:
        exchange_pss_and_oaep(any_rsabench, openssl, key_file, tmp_path)
        theirs = (tmp_path / "key.pem").read_text()
        assert any_rsabench("export", "--key", key_file).stdout == theirs
        loaded = apply(any_rsabench, key_file, "load", [theirs.encode().hex()]).stdout
        assert loaded == f"{key['n']:x}\n"
