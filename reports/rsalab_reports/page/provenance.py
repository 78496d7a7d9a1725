"""The machines, the tools and the hashes behind a run."""

import json
from datetime import UTC, datetime

from rsalab_analysis.machines.facts import fact_text
from rsalab_analysis.runs.manifest import TargetRecord
from rsalab_reports.page.blocks import Block, Column, Fold, Table, prose
from rsalab_reports.page.findings import Findings

_MOST_TARGETS_AS_COLUMNS = 4
_MAIN_FACTS = {
    "name": "Name in the config",
    "kind": "Kind",
    "system": "OS",
    "cpu_model": "CPU",
    "cores": "Cores",
    "memory_mb": "Memory, MB",
    "hypervisor": "Hypervisor",
    "host": "Host",
}


def moment(time: datetime) -> str:
    time = time.astimezone(UTC)
    return f"{time.day} {time:%B %Y, %H:%M} UTC"


def machine_blocks(found: Findings) -> list[Block]:
    facts = {
        found.name(name): {"name": found.label(name), **_facts(target)}
        for name, target in found.targets.items()
    }
    names = list(dict.fromkeys(name for known in facts.values() for name in known))
    main = [name for name in _MAIN_FACTS if name in names]
    others = sorted(name for name in names if name not in main)
    blocks: list[Block] = [_facts_table(facts, main)]
    return [*blocks, Fold("All facts, tool versions and hashes", [_facts_table(facts, others)])]


def record_fold(found: Findings) -> Fold:
    manifest = found.manifest
    entries = {
        "Run": manifest.run_id,
        "Started": moment(manifest.started),
        "Finished": moment(manifest.finished) if manifest.finished else "not finished",
        "Rounds planned": str(manifest.rounds),
        "rsalab": manifest.rsalab_version,
        "Commit": manifest.commit,
        "SHA-256 of the workload’s source": manifest.source_sha256,
    }
    # Targets are left out: their entries hold paths and addresses, and a report gets published.
    for key, value in manifest.config.as_written().items():
        if key not in ("targets", "fallback", "name") and value is not None:
            entries[f"Config: {key}"] = json.dumps(value, ensure_ascii=False, default=str)
    rows = [[name, value] for name, value in entries.items() if value]
    return Fold("The run’s record and config", [Table([Column("Entry"), prose("Value")], rows)])


def _facts(target: TargetRecord) -> dict[str, str]:
    facts = {name: fact_text(value) for name, value in target.facts.items() if value is not None}
    system = f"{facts.pop('os_name', target.os)} {facts.pop('os_version', '')}".strip()
    if target.wine:  # which may call itself Windows
        system = f"Wine {facts.get('wine_version', '')}".strip()
        facts.pop("wine_version", None)
    return {
        **facts,
        **{f"tool: {name}": version for name, version in target.tools.items()},
        **{f"SHA-256: {name}": digest for name, digest in target.hashes.items()},
        "kind": target.kind,
        "system": system,
        "host": target.host,
        "architecture": target.arch,
    }


def _facts_table(facts: dict[str, dict[str, str]], names: list[str]) -> Table:
    titles = [_MAIN_FACTS.get(name, name) for name in names]
    by_target = {label: [known.get(name, "–") for name in names] for label, known in facts.items()}
    if len(facts) > _MOST_TARGETS_AS_COLUMNS:
        columns = [Column("System"), *map(Column, titles)]
        return Table(columns, [[label, *values] for label, values in by_target.items()])
    rows = list(zip(titles, *by_target.values(), strict=True))
    return Table([Column("Fact"), *map(prose, facts)], rows)
