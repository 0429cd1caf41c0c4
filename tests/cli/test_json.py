import json

import jsonschema_rs
import pytest

from tests.experiment.test_comparison import trials
from tests.output_schema import PUBLISHED, conforming
from zelda.cli.app import app
from zelda.errors import Code, ZeldaError
from zelda.experiment.comparison import comparisons_within
from zelda.report.json.base import ErrorJson, FailureJson
from zelda.report.json.results import ComparisonJson, EvaluationJson, WholeEvaluationJson
from zelda.schemas import OUTPUTS, output_schema


def test_the_published_schema_is_current():
    assert output_schema() == PUBLISHED, "run `make schemas`"


def test_every_command_with_json_has_a_schema():
    commands = [one for one in app.registered_commands if "as_json" in one.callback.__annotations__]
    assert {command.name for command in commands} == set(OUTPUTS)


def test_every_key_is_described():
    models = {name: model for name, model in PUBLISHED["$defs"].items() if name.endswith("Json")}
    bare = [
        f"{name}.{key}"
        for name, model in models.items()
        for key, rule in model.get("properties", {}).items()
        if "description" not in rule
    ]
    assert models and bare == []


@pytest.mark.parametrize("key", ["scores", "testSuite"])
def test_the_schema_refuses_an_evaluation_that_lacks_a_key(key):
    shown = conforming("show", WholeEvaluationJson.of(*trials("P")).as_json())
    del shown[key]
    with pytest.raises(jsonschema_rs.ValidationError):
        conforming("show", shown)


@pytest.mark.parametrize(
    ("variant", "keys"),
    [("none", {}), ("without:a", {"piece": "a", "effect": "too few trials", "tokens": None})],
)
def test_only_an_ablation_has_the_keys_of_its_piece(variant, keys):
    (comparison,) = comparisons_within(trials("PF") + trials("PF", variant))
    printed = ComparisonJson.of(comparison).as_json()
    assert {key: printed[key] for key in ("piece", "effect", "tokens") if key in printed} == keys
    assert printed["pieces"] is None


def test_a_whole_number_is_printed_as_one():
    assert '"costUsd": 0,' in json.dumps(EvaluationJson.of(*trials("P")).as_json())


def test_an_error_may_name_a_file_that_is_not_utf_8():
    error = ZeldaError(Code.FILE_ACCESS_FAILED, "caf\udce9", "Rename it.")
    assert FailureJson(error=ErrorJson.of(error)).as_json() == {"error": error.as_json()}
