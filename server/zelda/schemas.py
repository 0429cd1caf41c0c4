"""Generate JSON Schemas from the models of what Zelda prints and sends. `make schemas` runs it.

`python -m zelda.schemas output` prints the published schema of all public JSON.
`python -m zelda.schemas extension` prints the one from which the extension's types are made.
"""

import json
import sys
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import TypeAdapter, WithJsonSchema
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode
from pydantic_core import core_schema

from zelda.config.resolution import ResolvedSuite
from zelda.config.schema import Schema, schema_of
from zelda.lsp.requests.routes import COMMANDS, REQUESTS, Route
from zelda.report.json import audit, commands, results
from zelda.report.json.base import ErrorJson, FailureJson

_RESOLVED_SUITE = {key: rule for key, rule in schema_of(ResolvedSuite).items() if key != "$schema"}

# This is what each command prints with `--json` when it does not fail.
OUTPUTS: dict[str, Any] = {
    "demo": results.RunJson,
    "init": commands.InitJson,
    "new": commands.NewSuiteJson | commands.SuggestionsJson | commands.HistoryJson,
    "verify": commands.VerifyJson | commands.VerifyJudgeJson,
    "check": commands.CheckJson,
    "audit": audit.AuditJson | commands.NewSuiteJson,
    "config": Annotated[object, WithJsonSchema(_RESOLVED_SUITE)],
    "doctor": commands.DoctorJson,
    "run": results.RunJson | results.DryRunJson | results.UnchangedJson,
    "resume": results.RunJson,
    "cancel": results.RunJson,
    "ablate": results.RunJson | results.DryRunJson,
    "trim": results.RunJson | results.DryRunJson,
    "preview": commands.PreviewJson,
    "list": results.ListJson,
    "show": results.RunJson | results.WholeEvaluationJson,
    "clean": commands.CleanJson,
    "compare": results.EvaluationPairJson | results.RunPairJson,
    "report": commands.ReportJson,
    "apply": commands.ApplyJson,
    "rescore": results.RunJson,
}


def output_schema() -> Schema:
    """Define each command's output under the command's name, and a failure under `failure`."""
    served = {f"zelda.server.{name}": route.load().result for name, route in COMMANDS.items()}
    named, models = _generate(OUTPUTS | {"failure": FailureJson} | served, "serialization")
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "description": "What a `zelda` command prints with --json. `$defs` has each by its name.",
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in (*OUTPUTS, "failure")],
        "$defs": named | models,
    }


def extension_schema() -> Schema:
    """Define the parameters and the result of every command and request."""
    error, definitions = _generate({"error": ErrorJson}, "serialization")

    def table(routes: Mapping[str, Route]) -> Schema:
        endpoints = {name: route.load() for name, route in routes.items()}
        takes, taken = _generate({n: e.params for n, e in endpoints.items()}, "validation")
        gives, given = _generate({n: e.result for n, e in endpoints.items()}, "serialization")
        definitions.update(taken | given)
        return _object({n: _object({"params": takes[n], "result": gives[n]}) for n in routes})

    tables = {"commands": table(COMMANDS), "requests": table(REQUESTS)}
    return {"title": "Protocol", **_object(tables | error), "$defs": definitions}


def _object(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _generate(types: Mapping[str, Any], mode: JsonSchemaMode) -> tuple[Schema, Schema]:
    """Give the schema of each type by its name, and the definitions that those refer to."""
    schemas, shared = TypeAdapter.json_schemas(
        [(name, mode, TypeAdapter(kind)) for name, kind in types.items()],
        schema_generator=_PlainSchema,
    )
    return {name: schemas[name, mode] for name in types}, shared.get("$defs", {})


class _PlainSchema(GenerateJsonSchema):
    """Leaves out what tells a reader nothing, or what the generator of TypeScript cannot read."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> Schema:
        return self.generate_inner(schema["schema"])

    def tuple_schema(self, schema: core_schema.TupleSchema) -> Schema:
        generated = super().tuple_schema(schema)
        items = generated.get("prefixItems")
        if items and all(item == items[0] for item in items):
            generated["items"] = generated.pop("prefixItems")[0]
        return generated


if __name__ == "__main__":
    make = {"output": output_schema, "extension": extension_schema}[sys.argv[1]]
    print(json.dumps(make(), indent=2))
