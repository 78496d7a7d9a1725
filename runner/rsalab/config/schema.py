"""The config's JSON Schema, with the short forms that the loader accepts."""

from typing import Any

from rsalab.config.claims import Claim
from rsalab.config.inventory_spec import InventorySpec
from rsalab.config.matrix import Matrix
from rsalab.config.model import Config
from rsalab.config.program_specs import CommandSpec


def _one_or_more(schema: dict[str, Any]) -> dict[str, Any]:
    notes = {key: schema.pop(key) for key in ("title", "description", "default") if key in schema}
    return notes | {"anyOf": [schema, schema["items"]]}


def config_schema() -> dict[str, Any]:
    schema = Config.model_json_schema()
    axes = schema["$defs"][Matrix.__name__]["properties"]
    axes.update({name: _one_or_more(axis) for name, axis in axes.items()})
    inventory = schema["$defs"][InventorySpec.__name__]["properties"]
    inventory["path"] = _one_or_more(inventory["path"])
    claim = schema["$defs"][Claim.__name__]["properties"]
    claim["bits"] = _one_or_more(claim["bits"])
    program = schema["$defs"][CommandSpec.__name__]["properties"]
    program["operations"] = program["operations"]["anyOf"][0]
    for name in ("command", "files", "variants", "operations"):
        program[name] = _one_or_more(program[name])
    keys = schema["properties"]
    keys["matrix"] = _one_or_more(keys["matrix"])
    for targets in (keys["targets"], keys["fallback"]["anyOf"][0]):
        spec = targets["additionalProperties"]
        del spec["discriminator"]  # OpenAPI's, not JSON Schema's
        spec["oneOf"].append({"enum": ["local", "wine", "wsl"]})
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
