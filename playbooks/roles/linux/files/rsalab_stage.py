"""Checks the host's copy of a stage, and replaces it if given the archive."""

import base64
import hashlib
import io
import json
import os
import shutil
import tempfile
import time
import zipfile
from pathlib import Path

from rsalab_folder import Turn, own_folder

KEEP_SECONDS = 7 * 86_400
STAGES = "stage-" + "[0-9a-f]" * 16 + "*"


def is_intact(stage, files):
    try:
        return stage.is_dir() and all(
            hashlib.sha256((stage / name).read_bytes()).hexdigest() == digest
            for name, digest in files.items()
        )
    except OSError:
        return False


def install(stage, files, archive):
    fresh = Path(tempfile.mkdtemp(prefix=f"{stage.name}.", dir=stage.parent))
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as packed:
            for member in packed.infolist():
                executable = member.external_attr >> 16 & 0o100
                Path(packed.extract(member, fresh)).chmod(0o700 if executable else 0o600)
                with (fresh / member.filename).open("rb") as written:
                    os.fsync(written.fileno())  # now, not during the first samples
        # A host that shares this folder may have installed it meanwhile, and be using it.
        if stage.exists() and not is_intact(stage, files):
            shutil.rmtree(stage)
        try:
            fresh.rename(stage)
        except OSError:
            if not is_intact(stage, files):
                raise
    finally:
        shutil.rmtree(fresh, ignore_errors=True)


def clear_unused(folder):
    for stage in folder.glob(STAGES):
        try:
            if time.time() - stage.stat().st_mtime > KEEP_SECONDS:
                shutil.rmtree(stage)
        except OSError:
            continue  # another host cleared it first


def main(stage, files, owner, turn_seconds, folder=None, archive=None):
    own = own_folder(folder)
    copy = own / stage
    digests = json.loads(base64.b64decode(files))
    try:
        with Turn(own, owner, turn_seconds):
            if os.statvfs(own).f_flag & os.ST_NOEXEC:
                raise OSError("it is mounted noexec")
            if archive:
                clear_unused(own)
                install(copy, digests, base64.b64decode(archive))
            intact = is_intact(copy, digests)
            if intact:
                copy.touch()
            elif archive:
                raise OSError("the files differ from those that were sent")
    except OSError as error:
        advice = "Set rsalab_folder to another folder in the inventory."
        return {"failed": True, "msg": f"Cannot use {own}: {error}. {advice}"}
    return {"changed": bool(archive), "intact": intact, "root": os.geteuid() == 0}
