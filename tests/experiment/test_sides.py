"""The sides of a comparison differ in what is under test, and in nothing else."""

import json

import pytest

from tests.experiment.sides import differing, lay_out
from tests.machine import commit_all, git, write

SETTINGS = ".claude/settings.json"
CONDITIONS = {
    "model": "opus",
    "effortLevel": "high",
    "env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1"},
}


@pytest.fixture
def project(tmp_path):
    return lambda files: commit_all(write(tmp_path / "p", {"zelda.config.yaml": "", **files}))


async def test_an_import_does_not_bring_the_solution_into_older_code(project):
    root = project({"CLAUDE.md": "Be brief.", "app.py": ""})
    commit_all(write(root, {"money.py": "the solution"}))
    write(root, {"CLAUDE.md": "Be brief. Use the helpers in @money.py"})

    laid = await lay_out(root, {"ref": "HEAD~1"}, against="HEAD")

    assert differing(laid.files(), laid.files("ref:HEAD")) == {"CLAUDE.md"}
    assert "money.py" not in laid.files()
    assert "imports money.py, which the code of a lacks" in laid.notes


async def test_no_set_up_keeps_an_imported_document(project):
    root = project({"CLAUDE.md": "@docs/api.md", "docs/api.md": "The API."})
    laid = await lay_out(root, against="none")
    assert differing(laid.files(), laid.files("none")) == {"CLAUDE.md"}


@pytest.mark.parametrize(
    ("files", "suite", "reason"),
    [
        ({"test_docs.py": "open('docs/api.md')"}, {}, "test_docs.py names it"),
        ({}, {"test_command": "grep -q API docs/api.md"}, "a suite names it"),
    ],
)
async def test_an_imported_document_that_the_code_reads_is_the_same_on_all_sides(
    project, files, suite, reason
):
    root = project({"CLAUDE.md": "@docs/api.md", "docs/api.md": "# Old\nAPI", **files})
    write(root, {"docs/api.md": "# New\nAPI"})

    compared = await lay_out(root, suite, against="HEAD")
    ablated = await lay_out(root, suite, ablate=["docs/api.md"])

    assert list(compared.workspaces) == list(ablated.workspaces) == ["working-tree"]
    assert f"docs/api.md stays as the code has it, because {reason}" in compared.notes
    assert "docs/api.md#New is not tested" in ablated.notes


async def test_an_imported_document_that_only_instructs_is_under_test(project):
    root = project({"CLAUDE.md": "@docs/style.md", "docs/style.md": "Tabs."})
    write(root, {"docs/style.md": "Spaces."})
    laid = await lay_out(root, against="HEAD")
    assert differing(laid.files(), laid.files("ref:HEAD")) == {"docs/style.md"}


async def test_no_set_up_keeps_the_model_the_effort_and_the_endpoint(project):
    others = {"hooks": {}, "env": CONDITIONS["env"] | {"STYLE": "terse"}}
    root = project({SETTINGS: json.dumps(CONDITIONS | others)})
    laid = await lay_out(root, against="none")
    assert json.loads(laid.files("none")[SETTINGS]) == CONDITIONS


async def test_a_ref_gets_todays_model_and_the_difference_is_named(project):
    old = {"model": "haiku", "permissions": {"deny": ["WebFetch"]}}
    root = project({SETTINGS: json.dumps(old)})
    write(root, {SETTINGS: json.dumps(CONDITIONS)})

    laid = await lay_out(root, against="HEAD")

    assert json.loads(laid.files("ref:HEAD")[SETTINGS]) == old | CONDITIONS
    assert "differ in model, effortLevel, env.ANTHROPIC_BASE_URL" in laid.notes
    assert "only one side forbids WebFetch" in laid.notes
    assert "127.0.0.1" not in laid.notes


async def test_an_ignored_link_to_committed_skills_is_no_edit(project):
    root = project(
        {
            "zelda.config.yaml": "setupPaths: [.claude/skills]",
            ".gitignore": ".claude/skills\n",
            ".agents/skills/release/SKILL.md": "Tag it.",
        }
    )
    (root / ".claude").mkdir()
    (root / ".claude/skills").symlink_to("../.agents/skills")
    assert list((await lay_out(root, against="HEAD")).workspaces) == ["working-tree"]


@pytest.mark.parametrize("on_disk", ["\n", "\r\n"])
async def test_line_endings_that_git_converts_are_no_edit(project, on_disk):
    text = "# A\na\n# B\nb\n"
    root = project({"CLAUDE.md": text, ".claude/hooks/lint.sh": "true\n"})
    git(root, "config", "core.autocrlf", "true")
    write(root, {"CLAUDE.md": text.replace("\n", on_disk)})
    assert list((await lay_out(root, against="HEAD")).workspaces) == ["working-tree"]

    write(root, {"CLAUDE.md": f"{text}more\n".replace("\n", on_disk)})
    (now,), (then,) = (await lay_out(root, against="HEAD")).origins.values()
    assert differing(now.pieces, then.pieces) == {"CLAUDE.md#B"}


@pytest.mark.parametrize(
    ("above", "name", "left_out"),
    [
        ("<!-- Generated. -->", "AGENTS.md", ["AGENTS.md#A", "AGENTS.md#B"]),
        ("Be brief.", "AGENTS.md", ["AGENTS.md", "AGENTS.md#A", "AGENTS.md#B"]),
        ("Be brief.", "AGENTS.md#", ["AGENTS.md"]),
    ],
)
async def test_a_files_name_means_all_of_the_file(project, above, name, left_out):
    root = project({"AGENTS.md": f"{above}\n# A\na\n# B\nb\n"})
    laid = await lay_out(root, ablate=[name])
    assert list(laid.workspaces)[1:] == [f"without:{piece}" for piece in left_out]


async def test_a_check_that_uses_the_set_up_is_named(project):
    root = project({".claude/check.sh": "true"})
    laid = await lay_out(root, {"test_command": "sh .claude/check.sh"}, against="none")
    assert "The testCommand of a uses .claude/check.sh" in laid.notes
