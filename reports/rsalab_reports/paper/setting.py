"""The tables of text: the machines, and why each variant has its safety label."""

from collections.abc import Iterator, Mapping

from rsalab_analysis.machines.facts import Machine
from rsalab_reports.page.findings import Findings, grouped
from rsalab_reports.page.phrases import count, listed, system_name
from rsalab_reports.paper.results import Context
from rsalab_reports.paper.tables import Table
from rsalab_reports.paper.text import abridged

_LONGEST_FACT = 70


def machine_text(machine: Machine) -> str:
    """Only what is known."""
    system = " ".join(filter(None, (machine.os_name, machine.os_version)))
    facts = (
        f"Wine {machine.wine_version or ''}".strip() if machine.wine else system,
        machine.cpu_model or "an unknown CPU",
        "emulated" if machine.emulated else None,
        machine.arch,
        machine.cores and count(machine.cores, "logical core"),
        machine.memory_mb and f"{machine.memory_mb:,} MB of memory",
        machine.hypervisor and f"hypervisor {machine.hypervisor}",
        machine.governor and f"CPU governor {machine.governor}",
        machine.power_plan and f"power plan {machine.power_plan}",
        None if machine.turbo is None else f"turbo {'on' if machine.turbo else 'off'}",
    )
    return ", ".join(abridged(fact, _LONGEST_FACT) for fact in facts if fact)


def machines_table(runs: Mapping[str, Findings], context: Context) -> Table:
    rows = [
        [
            context.names((f"{label}: " if len(runs) > 1 else "") + system_name(it.manifest, name)),
            machine_text(machine) + ("" if name in it.cells else "; gave no figure"),
        ]
        for label, it in runs.items()
        for name, machine in it.machines.items()
    ]
    caption = "The systems that were measured."
    return Table("machines", caption, {"System": 1, "Machine": 2}, [], [(it, []) for it in rows])


def safety_tables(runs: Mapping[str, Findings], context: Context) -> Iterator[Table]:
    measured = {(cell.variant, cell.bits) for it in runs.values() for _, cell in it.throughput}
    records = [context.variants[key] for key in sorted(measured) if key in context.variants]
    rows = []
    for (safety, reason), alike in grouped(
        records, lambda it: (it.safety, it.safety_reason)
    ).items():
        sizes = {
            variant: listed((str(it.bits) for it in own), most=8)
            for variant, own in grouped(alike, lambda it: context.names(it.variant)).items()
        }
        for bits, variants in grouped(sizes, sizes.__getitem__).items():
            rows.append([f"{listed(variants, most=16)} at {bits}", f"{safety}: {abridged(reason)}"])
    if rows:
        caption = "The safety label of each variant, by key size in bits."
        yield Table("safety", caption, {"Variant": 2, "Label": 3}, [], [(it, []) for it in rows])
