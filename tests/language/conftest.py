import pytest

from tests.language.screen import PROJECT_FILE, Screen


@pytest.fixture(params=["\n", "\r\n"], ids=["lf", "crlf"])
def screen(request, tmp_path):
    root = tmp_path / "project"
    (root / "zelda").mkdir(parents=True)
    (root / PROJECT_FILE).touch()
    return Screen(root, request.param)
