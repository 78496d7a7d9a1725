"""The C modules form layers. A module is a .c file, its header, or both."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

import pytest

import support

WORKLOAD = support.ROOT / "workload"
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
INCLUDE = re.compile(r'^#include "(.+)\.h"', re.MULTILINE)
DEFINITION = re.compile(r"^(?!.*static|typedef|TEMPLATE)\w[\w *]*?(\w+)\([^;{]*\) \{", re.MULTILINE)
CALL = re.compile(r"(?<![.>\w])(\w+)\(")


def sources(folder, pattern):
    texts = defaultdict(str)
    for path in folder.rglob(pattern):
        module = path.relative_to(folder).with_suffix("").as_posix()
        texts[module] += COMMENT.sub("", path.read_text())
    return texts


def includes(folder):
    texts = sources(folder, "*.[ch]")
    return {module: set(INCLUDE.findall(text)) - {module} for module, text in texts.items()}


def calls(folder):
    texts = sources(folder, "*.c")
    # The platform layer is left out: its shared files and each system's complete one another.
    homes = {
        name: module
        for module, text in texts.items()
        for name in DEFINITION.findall(text)
        if not module.startswith("platform/")
    }
    return {
        module: {homes[name] for name in CALL.findall(text) if name in homes} - {module}
        for module, text in texts.items()
    }


@pytest.mark.parametrize(
    ("dependencies", "known"), [(includes, "arith/modulus"), (calls, "arith/residue")]
)
def test_no_module_depends_on_itself(dependencies, known):
    found = dependencies(WORKLOAD)
    assert known in found["arith/montgomery"]
    TopologicalSorter(found).prepare()


@pytest.mark.parametrize("dependencies", [includes, calls])
def test_a_cycle_would_be_seen(dependencies, tmp_path):
    for one, other in ("ab", "ba"):
        source = f'#include "{other}.h"\nvoid {one}(void) {{\n    {other}();\n}}\n'
        (tmp_path / f"{one}.c").write_text(source)
    with pytest.raises(CycleError):
        TopologicalSorter(dependencies(tmp_path)).prepare()
