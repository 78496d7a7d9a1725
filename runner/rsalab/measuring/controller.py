"""What tells this computer's runs from those of another of the same model."""

import hashlib
import platform
import secrets

from rsalab.locations import cache_dir
from rsalab_analysis.files import write_atomically


def controller_id() -> str:
    """It goes into bundles, so a random secret hides the name.

    The name still counts, since the computers of a lab may share one home folder.
    """
    secret = cache_dir() / "controller"
    if not secret.exists():
        write_atomically(secret, secrets.token_hex(16))
    return hashlib.sha256(secret.read_bytes() + platform.node().encode()).hexdigest()[:16]
