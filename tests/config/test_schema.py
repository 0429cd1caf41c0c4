from pathlib import Path

import jsonschema_rs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.config.texts import seeded
from zelda.config.kinds import KINDS
from zelda.config.schema import keys_of, schema_at, schema_files, schema_of
from zelda.config.validation.wording import example
from zelda.yamldoc.reader import read_document

each_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)

# No null and no whole float: a model takes None for an absent key, and the reader makes 1.0 an int.
VALUES = st.one_of(
    st.sampled_from([0, 1, -1, 100, 101, 0.5, 2**53 - 1, 2**53, True, "", "local", "xl", "XL"]),
    st.sampled_from([[], ["a"], [1], {}, [{}], [{"task_id": "a"}]]),
    st.text("a:/ \n#", max_size=5).map("https://".__add__),
)


def key_paths(schema, path=()):
    for name, key in keys_of(schema).items():
        yield (*path, name)
        yield from key_paths(key, (*path, name))
        yield from key_paths(key.get("items", {}), (*path, name, 0))


def minimal_with(schema, path, value):
    if not path:
        return value
    inner = minimal_with(schema_at(schema, path[:1]), path[1:], value)
    if path[0] == 0:
        return [inner]
    required = {name: keys_of(schema)[name]["examples"][0] for name in schema.get("required", ())}
    return required | {path[0]: inner}


def test_the_published_schemas_are_fresh():
    folder = Path(__file__).parents[2] / "schemas"
    published = {file.name: file.read_text(encoding="utf-8") for file in folder.glob("*.json")}
    del published["output.schema.json"]  # tests/cli/test_json.py checks that one.
    assert published == schema_files(), "run `make schemas`"


@each_kind
def test_every_key_has_a_description_and_an_example_that_works(kind):
    schema = schema_of(kind.model)
    for path in key_paths(schema):
        key = schema_at(schema, path)
        shown = read_document(example(path[-1], key)).root.value[path[-1]]
        assert key["description"]
        assert len(key.get("enum", ())) == len(key.get("enumDescriptions", ()))
        assert shown == key["examples"][0]
        assert jsonschema_rs.is_valid(schema, minimal_with(schema, path, shown))


@each_kind
@seeded
@given(data=st.data())
def test_models_and_schema_agree(kind, data):
    schema = schema_of(kind.model)
    path = data.draw(st.sampled_from(list(key_paths(schema))))
    document = minimal_with(schema, path, data.draw(VALUES))
    try:
        kind.model.model_validate(document)
    except ValidationError:
        assert not jsonschema_rs.is_valid(schema, document)
    else:
        assert jsonschema_rs.is_valid(schema, document)
