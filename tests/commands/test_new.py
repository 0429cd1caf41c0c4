import asyncio

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.machine import LOCAL, commit_all, git, write
from zelda.commands.authoring.commits import without_trailers
from zelda.commands.authoring.new import blank_suite, suite_from_commit, suite_text
from zelda.commands.authoring.suggest import suggest
from zelda.commands.check import check
from zelda.config.project import load_project, load_suites
from zelda.errors import ZeldaError
from zelda.process import execute

START = {"zelda.config.yaml": LOCAL, "uv.lock": "", "pyproject.toml": "", "tests/test_old.py": ""}
FIX = {"shop.py": "fixed = True\n", "tests/test_shop.py": "assert True\n"}


@pytest.fixture
def root(tmp_path):
    return commit_all(write(tmp_path, START))


def commit(root, files, message="Fix the rounding of totals"):
    return git(commit_all(write(root, files), message), "rev-parse", "HEAD")


async def drafted(root, ref="HEAD", name=None):
    project = load_project(root)
    draft = await suite_from_commit(project, ref, name, execute)
    assert [
        one
        for one in await asyncio.to_thread(check, [], root)
        if "PROMPT" not in one.finding.code.value
    ] == []
    return load_suites(project, [draft.name])[0], [warning.code for warning in draft.warnings]


async def test_a_fix_in_a_monorepo(tmp_path):
    app = write(tmp_path / "tests/app", START)
    parent = commit(tmp_path, {}, "Start")
    (app / "tests/test_old.py").unlink()
    write(app, FIX)
    message = "fix(shop): round #1 once\n\nIt lost cents.\n\nSigned-off-by: A <a@example.com>"
    solution = commit(tmp_path, {"other/test_b.py": ""}, message)

    suite, warnings = await drafted(app)

    assert (suite.name, suite.ref, suite.solution) == ("round-once", parent, solution)
    assert suite.prompt == "fix(shop): round #1 once\n\nIt lost cents."
    assert suite.hidden_tests == ["tests/test_shop.py"]
    assert suite.test_command == "uv run pytest tests/test_shop.py"
    assert suite.setup_command == "uv sync --frozen"
    assert suite.metrics.functional_correctness
    assert warnings == ["DRAFT_INCOMPLETE"]


async def test_a_merge_is_taken_against_its_first_parent(root):
    git(root, "switch", "-qc", "fix")
    commit(root, FIX)
    git(root, "switch", "-q", "main")
    parent = commit(root, {"tests/test_other.py": ""})
    git(root, "merge", "fix", "-m", "Merge pull request #4 from a/fix\n\nRound once")
    suite, _ = await drafted(root)
    assert (suite.ref, suite.prompt) == (parent, "Round once")
    assert suite.hidden_tests == ["tests/test_shop.py"]


async def test_the_projects_own_setup_command_is_kept(root):
    commit(root, FIX | {"zelda.config.yaml": "setupCommand: make deps\n"})
    assert (await drafted(root))[0].setup_command == "make deps"


async def test_the_commands_fit_the_code_of_that_time(root):
    (root / "uv.lock").unlink()
    commit(root, {})
    fix = commit(root, FIX)
    commit(root, {"uv.lock": "", "zelda.config.yaml": "setupCommand: uv sync --frozen\n"})
    suite, _ = await drafted(root, fix)
    assert suite.setup_command.startswith("python3 -m venv .venv")
    assert suite.test_command == ".venv/bin/python -m pytest tests/test_shop.py"


async def test_a_commit_without_tests_is_drafted_with_a_warning(root):
    commit(root, {"shop.py": ""})
    assert (await drafted(root))[1] == ["COMMIT_WITHOUT_TESTS"]


@pytest.mark.parametrize(
    ("ref", "name", "code"),
    [
        ("HEAD~2", None, "COMMIT_WITHOUT_PARENT"),
        ("HEAD", None, "COMMIT_WITHOUT_CODE"),
        ("--all", None, "REF_NOT_FOUND"),
        ("HEAD~", "../out", "INVALID_ARGUMENT"),
        ("HEAD~", "test-mine", "SUITE_EXISTS"),
        ("HEAD~", "twin", "SUITE_EXISTS"),
    ],
)
async def test_what_is_refused_writes_nothing(root, ref, name, code):
    commit(root, FIX | {"zelda/test-mine.yaml": "mine", "zelda/test-twin.yml": "mine"})
    commit(root, {"tests/test_more.py": ""})
    with pytest.raises(ZeldaError) as refused:
        await suite_from_commit(load_project(root), ref, name, execute)
    assert (refused.value.code, git(root, "status", "--short")) == (code, "")


@pytest.mark.parametrize("files", [START, {"zelda.config.yaml": "metrics: {codeQuality: true}"}])
def test_a_blank_suite_has_no_findings(tmp_path, files):
    assert blank_suite(load_project(write(tmp_path, files)), "mine").file.name == "test-mine.yaml"
    assert check([], tmp_path) == []


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None)
@given(st.text(min_size=1) | st.text("a \n\t#:-'\"\\|&*\r\x85\u2028\ufeff", min_size=1))
@example("1234567e89")
@example("a\n---\n\tb\n  \n...\n# c")
def test_any_text_comes_back_unchanged(tmp_path_factory, text):
    written = suite_text(("", {"prompt": text, "acceptanceCriteria": [text]}))
    files = {"zelda.config.yaml": LOCAL, "zelda/test-a.yaml": written}
    root = write(tmp_path_factory.mktemp("text"), files)
    (suite,) = load_suites(load_project(root))
    assert (suite.prompt, suite.acceptance_criteria) == (text, [text])
    assert check([], root) == []


@pytest.mark.parametrize(
    ("message", "task"),
    [
        ("Fix: it\n\nFixes #3\nPR-URL: https://example.com\n  more\n", "Fix: it"),
        ("A\n\nCo-authored-by: B\n\nC\n\n(cherry picked from commit 1)", "A\n\nC"),
        ("A\n\nNote: only on Sundays", "A\n\nNote: only on Sundays"),
        ("", ""),
    ],
)
def test_trailers_go_and_prose_stays(message, task):
    assert without_trailers(message) == task


async def test_suggestions_are_small_telling_and_not_yet_suites(root):
    def change(number, message, lines=1, test=True):
        tests = {f"tests/test_{number}.py": "pass\n"} if test else {}
        return commit(root, {f"m{number}.py": "pass\n" * lines, **tests}, message)

    fix = change(1, "Fix the rounding of totals")
    feature = change(2, "Accept coupons at the checkout")
    change(3, "Fix everything that was ever wrong", lines=500)
    change(4, "Fix the rounding of taxes", test=False)
    change(5, "fix it")
    change(6, "refactor: split the basket's module")
    change(7, "Fix #3: improve the basket's performance")
    project = load_project(root)
    assert [one.commit for one in await suggest(project, execute)] == [fix, feature]
    await drafted(root, fix)
    assert [one.commit for one in await suggest(project, execute)] == [feature]
