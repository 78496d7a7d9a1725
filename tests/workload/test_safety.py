"""Only a variant that someone has labelled can be called sound."""

from pathlib import Path

import pytest

import support
from rsalab.platforms import this_platform
from rsalab.tools.build import workload_sources
from rsalab.tools.zig import compile_program
from workload.reference import describe

HARNESS = Path(__file__).with_name("new_variant_harness.c")


def test_a_new_variant_is_unreviewed_at_best_and_cites_no_standard(native, tmp_path):
    here = this_platform()
    library = [it for it in workload_sources(here, tmp_path) if it.parent.name != "cli"]
    sources = [HARNESS, *(source for source in library if source.name != "main.c")]
    flags = [f"-I{support.ROOT / 'workload'}", f"-I{tmp_path}"]
    harness = native(compile_program(here, tmp_path, sources, here.executable("harness"), flags))
    assert harness("long").stderr.strip().endswith("unreviewed; none")
    assert "broken; " in harness("short").stderr


@pytest.mark.parametrize("variant", ["standard", "crt", "multiprime-3"])
def test_the_standard_forms_are_sound(rsabench, variant):
    assert describe(rsabench, variant, 2048)["safety"] == "sound"
