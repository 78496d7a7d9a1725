"""Does a small gap between Wine and Linux come from where each build places its code and data?

Builds rsabench in several layouts for each system, and times them all in turns. A gap that stays
in every layout belongs to the system. Wine is not Windows.
"""

import random
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from rsalab.locations import shipped
from rsalab.platforms import WINDOWS, Platform, this_platform
from rsalab.programs.local_rsabench import LocalRsabench
from rsalab.targets.local import LocalTarget
from rsalab.targets.wine.target import WineTarget
from rsalab.tools.build import build_rsabench
from rsalab.tools.copies import Copier

from .peers.ratios import Row
from .turns import Subject, take_turns

_PADDING = '__attribute__((used, retain)) static void pad(void) {{ __asm__(".skip {}"); }}\n'
_ENTRY = """
int rsabench_main(int argc, char **argv) {{
    volatile char stack[{}];
    stack[0] = *(char *)platform_allocate({});
    return shifted_main(argc, argv) + stack[0];
}}
"""


def build_shifted(platform: Platform, layout: int, folder: Path) -> Path:
    """With padding between the folders' code, and the stack and the heap moved along."""
    chance, workload = random.Random(layout), folder / f"workload-{platform}-{layout}"
    shutil.copytree(shipped("workload"), workload)
    for part in ("arith", "arith/ifma", "cli", "hash", "number", "platform", "rsa", "variants"):
        (workload / part / "a_padding.c").write_text(_PADDING.format(chance.randrange(1, 8192)))
    main = (workload / "main.c").read_text()
    main = main.replace("int rsabench_main", "__attribute__((noinline)) static int shifted_main")
    (workload / "main.c").write_text(main + _ENTRY.format(*chance.sample(range(1, 4000), 2)))
    with patch("rsalab.tools.build.shipped", return_value=workload):
        program = Path(shutil.copy2(build_rsabench(platform), workload))
    Copier(folder).copy_anew(program)
    return program


@click.command(help=__doc__)
@click.option("--layouts", default=6, show_default=True)
@click.option("--rounds", default=8, show_default=True, type=click.IntRange(2))
@click.option("--bits", default=512, show_default=True)
def main(layouts: int, rounds: int, bits: int) -> None:
    click.echo(LocalRsabench().ask("facts").get("cpu_model", "An unknown CPU"))
    systems = {this_platform(): LocalTarget("linux"), WINDOWS: WineTarget("wine")}
    with tempfile.TemporaryDirectory() as scratch:
        built = {
            (platform, layout): build_shifted(platform, layout, Path(scratch))
            for platform in systems
            for layout in range(layouts)
        }
        for target in systems.values():
            target.prepare(lambda _: Path(scratch))
        for operation in ("sign", "verify"):
            work = ["serve", "--variant", "crt", "--bits", str(bits), "--op", operation]
            subjects = {
                name: Subject(systems[name[0]].command_here([str(program), *work]))
                for name, program in built.items()
            }
            seconds = np.array(list(take_turns(subjects, rounds, 0.06).values()))
            linux, wine = (np.exp(np.log(seconds[:layouts]).mean(axis=0)) / seconds).reshape(
                2, layouts, -1
            )
            for name, speeds in (("Linux", linux), ("Wine", wine)):
                each = ", ".join(f"{it:.3f}" for it in np.median(speeds, axis=1))
                click.echo(f"{operation} {bits}, each layout for {name} over Linux's mean: {each}")
            gap = Row.of("", np.median(wine, axis=1) / np.median(linux, axis=1))
            click.echo(f"Wine over Linux: {gap.ratio:.3f} ({gap.low:.3f} to {gap.high:.3f}, 95%)")
        for target in systems.values():
            target.release()


if __name__ == "__main__":
    main()
