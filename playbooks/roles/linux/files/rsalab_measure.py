"""Runs a list of jobs, one after another, and reports all their results."""

import base64
import json
import select
import signal
import sys

from rsalab_folder import Turn, boot_id, own_folder
from rsalab_jobs import run_job

# Errors and hang-ups are always reported, and our output breaks when the connection does.
_BROKEN_OUTPUT = (1, 0)
_END_OF_INPUT = (0, select.POLLIN)


def main(stage, jobs, owner, turn_seconds, folder=None, boot=None, tell=None):
    """`tell` is the agent's way to send word of a wait, over a connection that stays open."""
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit("ended by a signal"))  # so the job ends too
    if boot and boot != boot_id():
        # It is no longer quiet, and may still be busy with starting.
        return {"failed": True, "msg": "The host has rebooted since it was prepared."}
    copy = own_folder(folder) / stage
    lost = _END_OF_INPUT if tell else _BROKEN_OUTPUT
    try:
        with Turn(copy.parent, owner, turn_seconds, tell) as turn:
            if not copy.is_dir():
                return {"failed": True, "msg": "The copy of the programs has been removed."}
            copy.touch()  # in use, so not to be cleared away
            listed = json.loads(base64.b64decode(jobs))
            results = [run_job(job, copy, turn.note_job, lost) for job in listed]
    except OSError as error:
        return {"failed": True, "msg": f"Cannot measure: {error}."}
    return {"rsalab": {"results": results}}
