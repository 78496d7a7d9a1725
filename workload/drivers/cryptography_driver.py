"""Python's `cryptography`, for Python 3.8 and later: OPERATION VARIANT BITS KEY INPUT."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any

try:
    import cryptography
    from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
    from cryptography.hazmat.backends.openssl import backend
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import padding, rsa
    from cryptography.hazmat.primitives.serialization import load_pem_private_key
except ImportError as error:
    print("unsupported its Python cannot import cryptography:", *str(error).split())
    sys.exit()

SHA256 = hashes.SHA256()
PKCS1 = padding.PKCS1v15()
PSS = padding.PSS(padding.MGF1(SHA256), salt_length=32)
OAEP = padding.OAEP(padding.MGF1(SHA256), SHA256, label=None)


def modulus(key: Any) -> bytes:
    return bytes(key.public_key().public_numbers().n.to_bytes(key.key_size // 8, "big"))


def with_key(name: str, bits: int, pem: bytes, given: bytes) -> Callable[[], bytes]:
    # Testing the primes is what `load` times. Here it would only lengthen the start-up.
    can_skip = int(cryptography.__version__.split(".")[0]) >= 39
    options = {"unsafe_skip_rsa_key_validation": True} if can_skip else {}
    key: Any = load_pem_private_key(pem, None, **options)
    public = key.public_key()
    message, signature = given[: -bits // 8], given[-bits // 8 :]

    def verify(scheme: padding.AsymmetricPadding) -> bytes:
        try:
            public.verify(signature, message, scheme, SHA256)
        except InvalidSignature:
            return b"\0"
        return b"\1"

    operations: dict[str, Callable[[], bytes]] = {
        "sign": lambda: key.sign(given, PKCS1, SHA256),
        "verify": lambda: verify(PKCS1),
        "sign-pss": lambda: key.sign(given, PSS, SHA256),
        "verify-pss": lambda: verify(PSS),
        "encrypt-oaep": lambda: public.encrypt(given, OAEP),
        "decrypt-oaep": lambda: key.decrypt(given, OAEP),
    }
    if name not in operations:
        raise ValueError(f"it has no operation {name}")
    operations[name]()
    return operations[name]


def set_up(name: str, bits: int, key_path: str, given: str) -> Callable[[], bytes]:
    if name == "keygen":
        return lambda: modulus(rsa.generate_private_key(65537, bits))
    with open(key_path, "rb") as file:  # noqa: PTH123 (pathlib would add to the start-up)
        pem = file.read()
    if name == "load":
        return lambda: modulus(load_pem_private_key(pem, None))
    return with_key(name, bits, pem, bytes.fromhex(given))


def main() -> None:
    name, _variant, bits, key_path, given = sys.argv[1:]
    try:
        once = set_up(name, int(bits), key_path, given)
    except (ValueError, UnsupportedAlgorithm) as error:
        print("unsupported cryptography refuses it:", *str(error).split())
        return
    version = f"cryptography {cryptography.__version__}, {backend.openssl_version_text()}"
    print(f"ready {version}, Python {sys.version.split()[0]}", flush=True)

    last = b"\0"
    for line in sys.stdin:
        count = int(line)
        began = time.perf_counter()
        for _ in range(count):
            last = once()
        print(f"{time.perf_counter() - began:.9f} {last.hex()}", flush=True)


if __name__ == "__main__":
    main()
