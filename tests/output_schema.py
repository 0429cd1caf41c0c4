"""Hold real output against the published schema."""

import functools
import json
from pathlib import Path

import jsonschema_rs

PUBLISHED = json.loads((Path(__file__).parents[1] / "schemas/output.schema.json").read_bytes())


@functools.cache
def _validator(name):
    return jsonschema_rs.validator_for({"$ref": f"#/$defs/{name}", "$defs": PUBLISHED["$defs"]})


def conforming(command, value):
    """Give back what a command printed, or raise if the schema does not describe it."""
    failed = isinstance(value, dict) and list(value) == ["error"]
    _validator("failure" if failed else command).validate(value)
    return value
