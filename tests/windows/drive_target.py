"""Runs jobs on a wsl target, on whichever side this Python is. The stage is the folder `stage`.

Each line of input is a job's fields in JSON, and each line of output its result or error.
"""

import dataclasses
import json
import sys
from pathlib import Path

from rsalab.config.target_specs import WslSpec
from rsalab.errors import TargetError
from rsalab.targets.base import Job
from rsalab.targets.wsl import wsl_target

target = wsl_target("other", WslSpec(kind="wsl"))
target.check()
try:
    for line in sys.stdin:
        target.prepare(lambda platform: Path("stage").absolute())
        try:
            (result,) = target.measure([Job(**json.loads(line))])
            print(json.dumps(dataclasses.asdict(result)), flush=True)
        except TargetError as error:
            print(json.dumps({"error": str(error)}), flush=True)
finally:
    target.release()
