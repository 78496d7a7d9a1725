"""`rsalab build`"""

import click

from rsalab.platforms import Platform, this_platform


@click.command("build")
@click.option(
    "--os",
    "system",
    type=click.Choice(["linux", "windows", "macos"], case_sensitive=False),
    help="The system to build for. By default, this one.",
)
@click.option(
    "--arch",
    type=click.Choice(["x86_64", "amd64", "aarch64", "arm64"], case_sensitive=False),
    help="The CPU to build for. By default this machine's, and x86_64 for Windows.",
)
def command(system: str | None, arch: str | None) -> None:
    """Build rsabench, the measured program, and print its path.

    Any system builds for any other, and a build is kept until the source changes.

    \b
    Examples:
      "$(rsalab build)" list
      rsalab build --os windows
      rsalab build --os linux --arch aarch64
    """
    from rsalab.tools.build import build_rsabench

    here = this_platform()
    system = system or here.os
    arch = arch or ("x86_64" if system == "windows" else here.arch)
    click.echo(build_rsabench(Platform(system, Platform.named("linux", arch).arch)))
