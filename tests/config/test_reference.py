from pathlib import Path

import pytest

from tests.config.test_schema import key_paths
from zelda.config.kinds import KINDS
from zelda.config.reference import reference_page
from zelda.config.schema import schema_at, schema_of


def test_the_reference_page_is_fresh():
    page = Path(__file__).parents[2] / "docs/reference/keys.md"
    assert page.read_text(encoding="utf-8") == reference_page(), "run `make schemas`"


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_every_key_has_its_row(kind):
    schema, rows = schema_of(kind.model), reference_page().splitlines()
    for path in key_paths(schema):
        description = schema_at(schema, path)["description"]
        assert any(f"{path[-1]}` |" in row and description in row for row in rows), path
