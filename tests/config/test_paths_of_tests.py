import pytest

from zelda.config.paths_of_tests import belongs_with_tests, is_test, node_can_run, pytest_can_run


@pytest.mark.parametrize(
    ("path", "in_the_narrow_sense", "in_the_wide_sense"),
    [
        ("tests/data.json", True, True),
        ("src/test_basket.py", True, True),
        ("basket_test.go", True, True),
        ("src/basket.spec.ts", True, True),
        ("src/__snapshots__/basket.snap", True, True),
        ("conftest.py", False, True),
        ("test.js", False, True),
        ("index.test-d.ts", False, True),
        ("parser/testdata/input.txt", False, True),
        ("src/__mocks__/fs.js", False, True),
        ("src/basket.py", False, False),
        ("src/latest.py", False, False),
        ("contests/entry.py", False, False),
        ("test_tools/build.py", False, False),
    ],
)
def test_a_path_tells_whether_a_file_is_a_test(path, in_the_narrow_sense, in_the_wide_sense):
    assert (is_test(path), belongs_with_tests(path)) == (in_the_narrow_sense, in_the_wide_sense)


@pytest.mark.parametrize(
    ("path", "runner"),
    [
        ("tests/test_basket.py", "pytest"),
        ("basket_test.py", "pytest"),
        ("tests/conftest.py", None),
        ("test/basket.js", "node"),
        ("test/utils/money.test.ts", "node"),
        ("test/helpers/money.js", None),
        ("index.test-d.ts", None),
        ("tests/data.json", None),
    ],
)
def test_only_the_tests_themselves_are_named_to_a_runner(path, runner):
    assert (pytest_can_run(path), node_can_run(path)) == (runner == "pytest", runner == "node")
