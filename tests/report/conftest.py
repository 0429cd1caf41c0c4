import pytest

from zelda.records.results import Results


@pytest.fixture
def results(tmp_path):
    return Results(tmp_path / ".zelda" / "runs")
