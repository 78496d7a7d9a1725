"""`rsalab vm`: look after the virtual machines by hand."""

import click


@click.group("vm")
def command() -> None:
    """Boot, list, halt or delete virtual machines, or build the offline box.

    `rsalab run` boots and halts its VMs by itself. Without CONFIG, `status`, `halt` and
    `destroy` act on every VM that rsalab has made.

    \b
    Examples:
      rsalab vm box
      rsalab vm up offline
      rsalab vm status
      rsalab vm destroy assa-agyei2023
    """


@command.command()
@click.argument("config", default="assa-agyei2023")
def up(config: str) -> None:
    """Boot the VMs of CONFIG (by default assa-agyei2023), and leave them running."""
    from rsalab.targets.vagrant.manage import bring_up

    for machine in bring_up(config):
        click.echo(machine)


@command.command()
@click.argument("config", required=False)
def status(config: str | None) -> None:
    """Show each VM's state, box and folder."""
    from rsalab.targets.vagrant.manage import statuses

    for machine in statuses(config):
        click.echo(machine)


@command.command()
@click.argument("config", required=False)
def halt(config: str | None) -> None:
    """Shut the VMs down, and keep their disks."""
    from rsalab.targets.vagrant.manage import bring_down

    for machine in bring_down(config, "halt"):
        click.echo(machine)


@command.command()
@click.argument("config", required=False)
def destroy(config: str | None) -> None:
    """Delete the VMs and their disks. Boxes and results stay."""
    from rsalab.targets.vagrant.manage import bring_down

    for machine in bring_down(config, "destroy"):
        click.echo(machine)


@command.command()
def box() -> None:
    """Build a small Debian box from the package mirror, unless Vagrant has it."""
    from rsalab.targets.vagrant.box import build_offline_box

    built = build_offline_box()
    click.echo(f"{built.name} {built.version} ({built.provider})")
