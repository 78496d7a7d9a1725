"""Gives rsalab the arguments and environment that Ansible made for ssh, through named pipes.

It then waits, because Ansible offers ssh its password and keys only while this task runs.
"""

import json
import os
import sys
from pathlib import Path

scratch = Path(os.environ["RSALAB_SCRATCH"])
with (scratch / "command").open("w") as command:
    print(json.dumps({"arguments": sys.argv[1:], "environment": dict(os.environ)}), file=command)
with (scratch / "connected").open("rb", buffering=0) as connected:
    connected.read(1)
