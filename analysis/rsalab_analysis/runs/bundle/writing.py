"""From a run folder to a bundle."""

import hashlib
import io
import zipfile
from pathlib import Path

from rsalab_analysis.errors import InputError
from rsalab_analysis.files import write_atomically
from rsalab_analysis.runs.bundle.contents import BUNDLE_FORMAT, INDEX, Index, member_limit
from rsalab_analysis.runs.bundle.privacy import shareable
from rsalab_analysis.runs.bundle.reading import parse_bundle
from rsalab_analysis.runs.folder import (
    KEYS,
    MANIFEST,
    SAMPLES,
    manifest_bytes,
    read_key,
    read_manifest,
    read_samples,
)
from rsalab_analysis.runs.sample_log import sample_line


def _key(folder: Path, name: str, sha256: str) -> bytes:
    key = read_key(folder / KEYS / name, sha256) if member_limit(f"{KEYS}/{name}") else None
    if key is None:
        raise InputError(f"{folder / KEYS / name} is not the key that was measured. Restore it.")
    return key


def _zipped(members: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)  # with a fixed date, so one run gives one bundle
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def write_bundle(folder: Path, out: Path) -> None:
    manifest = read_manifest(folder)
    samples, notices = read_samples(folder, manifest)
    manifest.notices += notices
    shared, samples = shareable(manifest, samples)
    members = {
        MANIFEST: manifest_bytes(shared),
        SAMPLES: b"".join(map(sample_line, samples)),
        **{f"{KEYS}/{n}": _key(folder, n, sha256) for n, sha256 in manifest.key_hashes.items()},
    }
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    index = Index(format=BUNDLE_FORMAT, sha256=hashes).model_dump_json(indent=1).encode()
    data = _zipped({INDEX: index, **members})
    parse_bundle(data, f"The bundle of {folder}")  # never hand out one that would be refused
    if out.is_dir() or (out.exists() and out.read_bytes() != data):
        raise InputError(f"{out} exists. Remove it, or choose another name with --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, data)
