"""Opening a stranger's bundle. It is read in memory, and nothing in it is run or unpacked."""

import hashlib
import io
import json
import zipfile
import zlib
from pathlib import Path

from rsalab_analysis.errors import InputError
from rsalab_analysis.files import read_bytes, size_text
from rsalab_analysis.runs.bundle.contents import (
    BUNDLE_FORMAT,
    INDEX,
    MAX_BUNDLE_BYTES,
    MAX_MEMBERS,
    Bundle,
    Index,
    member_limit,
)
from rsalab_analysis.runs.folder import KEYS, MANIFEST, SAMPLES, parse_manifest
from rsalab_analysis.runs.migrations import refuse_newer_format
from rsalab_analysis.runs.sample_log import parse_samples

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # others unpack without a bound


class _RefusedError(Exception):
    """Carries the cause."""


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    name, limit = member.filename, member_limit(member.filename)
    if limit is None:
        raise _RefusedError(f"it holds {name[:80]!r}, which no bundle does")
    if member.file_size > limit:
        raise _RefusedError(f"its {name} unpacks to over the limit of {size_text(limit)}")
    if member.compress_type not in _PACKINGS:
        raise _RefusedError(f"its {name} is packed by another method than deflate")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _checked_members(data: bytes, where: object) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        listed = [member for member in archive.infolist() if member.filename != f"{KEYS}/"]
        if len(listed) > MAX_MEMBERS:
            raise _RefusedError(f"it holds over {MAX_MEMBERS:,} files")
        if INDEX not in archive.namelist():
            raise _RefusedError(f"it has no {INDEX}")
        # First, since a newer format may have members that this one does not.
        document = json.loads(_unpack(archive, archive.getinfo(INDEX)))
        refuse_newer_format(document, BUNDLE_FORMAT, where)
        hashes = Index.model_validate(document).sha256
        members = {member.filename: _unpack(archive, member) for member in listed}
    if len(members) < len(listed):
        raise _RefusedError("it holds two files of one name")
    del members[INDEX]
    for name in sorted({MANIFEST, SAMPLES, *hashes, *members}):
        if name not in members:
            raise _RefusedError(f"{name[:80]!r} is missing from it")
        if hashlib.sha256(members[name]).hexdigest() != hashes.get(name):
            raise _RefusedError(f"its {name} does not match its hash")
    return members


def _bundle(data: bytes, where: object) -> Bundle:
    try:
        members = _checked_members(data, where)
    except _UNREADABLE as error:
        cause = (str(error) or "it ends early").splitlines()[0]
        raise _RefusedError(f"it is damaged, cut short or another kind of file ({cause})") from None
    manifest = parse_manifest(members.pop(MANIFEST), f"{MANIFEST} in {where}")
    samples, left_out = parse_samples(members.pop(SAMPLES), manifest, where)
    if left_out:
        raise _RefusedError(f"its {SAMPLES} has lines that are damaged or repeated")
    keys = {name.removeprefix(f"{KEYS}/"): key for name, key in members.items()}
    if {name: hashlib.sha256(key).hexdigest() for name, key in keys.items()} != manifest.key_hashes:
        raise _RefusedError("its keys are not those that its manifest lists")
    return Bundle(manifest, samples, keys)


def parse_bundle(data: bytes, where: object) -> Bundle:
    try:
        return _bundle(data, where)
    except _RefusedError as refusal:
        raise InputError(
            f"{where} is not a usable bundle: {refusal}. Use a file that `rsalab bundle` wrote."
        ) from None


def read_bundle(path: Path) -> Bundle:
    return parse_bundle(read_bytes(path, MAX_BUNDLE_BYTES), path)
