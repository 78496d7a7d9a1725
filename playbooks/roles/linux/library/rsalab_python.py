#!/usr/bin/python
"""Ansible module: calls `main` of one of the role's Python files, which come as an argument.

It uses nothing of Ansible's on the host, where each Ansible runs on only a few Pythons.
"""

import base64
import importlib
import importlib.machinery
import json
import sys
import zlib

GIVEN = json.loads(r"""<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>""")
SOURCES = json.loads(zlib.decompress(base64.b64decode(GIVEN["sources"])))


class SourceImporter:
    def find_spec(self, name, path, target=None):
        return importlib.machinery.ModuleSpec(name, self) if name in SOURCES else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        name = module.__name__
        exec(compile(SOURCES[name], name + ".py", "exec"), vars(module))


def main():
    if sys.version_info < (3, 8):  # noqa: UP036
        return {"failed": True, "msg": "Its Python is too old. Install Python 3.8 or later."}
    sys.meta_path.insert(0, SourceImporter())
    return importlib.import_module(GIVEN["call"]).main(**GIVEN.get("arguments", {}))


if __name__ == "__main__":
    print(json.dumps(main()))
