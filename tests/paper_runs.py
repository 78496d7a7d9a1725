"""Runs of each kind that a paper is written from."""

from rsalab_analysis.runs.manifest import EngineRecord, Exclusion
from synthetic import make_cells, make_run, make_target, with_turns

SIZES = [512, 1024, 2048, 4096]
VARIANTS = [
    "standard", "crt", "multiprime-3", "multiprime-4", "multipower", "rebalanced-160",
    "rprime-3-160", "scheme-a", "scheme-b", "batch-4", "bmrsa-4-3", "eamrsa-4-128", "dual",
]  # fmt: skip
HOSTILE = [
    r"\input{nothing}$&#%_^~",
    "[1]*<a|b>\"!`?`--''}",
    "Дмитрий Ελένη 山田 محمد 🙂",
    "José Łukasz Þóra Dąb\n\x01",
    *(f"{'W' * 150}{middle}{'m' * 150}" for middle in "12"),
]
TOOLS = {"hyperfine": "1.20.0", "compiler": "zig 0.17.1"}


def labelled(run):
    """With safety labels that depend on both the variant and the size."""
    for record in run.manifest.variants:
        if record.bits == 512 or record.variant.startswith("eamrsa"):
            record.safety = "broken"
        elif record.bits == 1024 or record.variant == "multiprime-4":
            record.safety = "weak"
        record.safety_reason = f"A made-up reason for being {record.safety}."
    return run


def systems_run():
    speeds = {"here": 1, "wine": 0.9}
    targets = {
        "here": make_target(tools=TOOLS, facts={"os_name": "Debian 12", "pinned": True}),
        "wine": make_target("windows", "wine", {"wine_version": "8.0"}, wine=True, tools=TOOLS),
    }
    config = {"study": "assa-agyei2023", "rounds": 12, "seconds_per_sample": 0.2, "seed": 7}
    cells = make_cells(bits=SIZES, operations=["keygen", "sign", "verify"])
    run = make_run(speeds, cells, rounds=12, targets=targets, config=config)
    return labelled(with_turns(run, speeds))


def all_variants_run():
    """The matrix of the preset."""
    cells = make_cells(VARIANTS, [1024, 2048], ["keygen", "encrypt", "decrypt", "sign", "verify"])
    cells += make_cells(VARIANTS, [4096], ["decrypt"])
    cells += make_cells(VARIANTS, [2048], ["decrypt"], ["scalar", "lanes"])
    return labelled(make_run(cells=cells, rounds=5, noise=0.01))


def libraries_run():
    versions = {
        "libcrypto": "OpenSSL 3.6.0",
        "go": "go1.26",
        "java": "21 (SunRsaSign)",
        "mine": "2",
    }
    operations = ["sign-pss", "verify-pss", "encrypt-oaep", "decrypt-oaep", "load", "sign"]
    cells = make_cells(operations=operations, engines=list(versions))
    cells += [cell._replace(workers=4) for cell in cells]
    speeds = dict(zip(versions, (1, 0.6, 0.3, 0.05), strict=True))
    return make_run(
        cells=cells,
        seconds=lambda _, it: (
            (4e-5 if it.operation[0] in "ve" else 7e-4) / speeds[it.engine] / it.workers
        ),
        targets={"linux": make_target(tools=TOOLS | versions)},
        engines={
            it: EngineRecord(program=it, timer="own clock", checked=it != "mine") for it in versions
        },
    )


def hostile_run():
    """Partial, noisy, and with a hostile name wherever a name can be."""
    facts = dict(zip(["cpu_model", "os_name", "hypervisor"], HOSTILE[::2], strict=True))
    cells = make_cells(["crt", *HOSTILE], [1024, 16384], ["decrypt"])
    cells += make_cells(engines=HOSTILE[3:], operations=["verify"], threads=[1, 2])
    run = make_run(
        {HOSTILE[0]: 1, HOSTILE[4]: 1e-3, HOSTILE[5]: 1.01},
        cells,
        rounds=3,
        noise=0.05,
        targets={
            HOSTILE[0]: make_target(facts=facts, tools=dict.fromkeys(TOOLS, HOSTILE[4])),
            HOSTILE[4]: make_target("windows", "wine", wine=True, emulated=True),
        },
        name=HOSTILE[0],
        run_id=HOSTILE[4],
        commit=HOSTILE[0],
        finished=None,
        notices=[*HOSTILE, "".join(map(chr, range(0x180)))],
        exclusions=[Exclusion(cell=cells[5], status="void", reason=HOSTILE[0])],
    )
    for record in run.manifest.variants:
        record.safety_reason = record.variant * 30
    return run
