"""The keys of a run: made once on the controller, cached, and pushed to every target."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from rsalab.config.model import Config
from rsalab.errors import InputError
from rsalab.locations import cache_dir
from rsalab.programs.local_rsabench import LocalRsabench
from rsalab_analysis.files import file_sha256, write_atomically
from rsalab_analysis.runs.folder import read_key


def key_name(variant: str, bits: int) -> str:
    return f"{variant}-{bits}.key"


def provide_keys(
    folder: Path,
    wanted: Sequence[tuple[str, int]],
    known_hashes: dict[str, str],
    config: Config,
    rsabench: LocalRsabench,
    announce: Callable[[str], None],
) -> dict[str, str]:
    """Fills `folder`, keeps what it holds, and gives each key's hash."""
    folder.mkdir(exist_ok=True)
    cache = cache_dir("keys", file_sha256(rsabench.path)[:16], str(config.seed))
    hashes = {}
    for number, (variant, bits) in enumerate(wanted, start=1):
        name = key_name(variant, bits)
        if not (cache / name).exists() and not (folder / name).exists():
            announce(f"Making key {number} of {len(wanted)}: {variant}, {bits} bits.")
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                made = Path(scratch, name)
                options = ["--variant", variant, "--bits", bits, "--seed", config.seed]
                rsabench.call(["keygen", *options, "--out", made], config.timeout)
                write_atomically(cache / name, made.read_bytes())
        if not (folder / name).exists():
            write_atomically(folder / name, (cache / name).read_bytes())
        saved = file_sha256(folder / name)
        hashes[name] = known_hashes.get(name, saved)
        if (key := read_key(folder / name, hashes[name])) is None:
            raise InputError(
                f"{folder / name} is not the key that this run began with. "
                "Restore it, or delete it to have it made again."
            )
        if saved != hashes[name]:  # only its line ends differ
            write_atomically(folder / name, key)
    return hashes
