import pytest

from tests.machine import commit_all, git, write
from zelda.agents.registry import DEFAULT_AGENT
from zelda.commands.open_setup import Edit, latest_edit, open_setup, todays_hashes
from zelda.config.project import load_project
from zelda.process import execute
from zelda.setup.pieces import pieces
from zelda.workspace.project_snapshot import snapshot_project

MEMORY = "# Shop\n\n## Tests\nRun them. See @docs/style.md\n\n## Деньги\nUse cents.\n"
FILES = {
    "app/zelda.config.yaml": "",
    "CLAUDE.md": "Be brief.\n",
    "app/AGENTS.md": b"\xef\xbb\xbf" + MEMORY.replace("\n", "\r\n").encode(),
    "app/docs/style.md": "No tabs.\n",
    "app/README.md": "# About\nText\n",
    "app/src/CLAUDE.md": "Only here.\n",
    "app/CLAUDE.local.md": "Mine.\n",
    "app/.claude/rules/money.md": "Round once.\n",
    "shared/deploy/SKILL.md": "---\ndescription: Ships it\n---\nRun go.sh\n",
    "shared/deploy/go.sh": "true\n",
    "other/CLAUDE.md": "Another project's.\n",
}


@pytest.fixture
def project(tmp_path):
    write(tmp_path, FILES)
    (tmp_path / "app/CLAUDE.md").symlink_to("AGENTS.md")
    (tmp_path / "app/.claude/skills").symlink_to("../../shared")
    return load_project(commit_all(tmp_path) / "app")


def opened(project, name, edit=lambda text: text):
    file = project.root / name
    return open_setup(project, file.parent.resolve() / file.name, edit(file.read_text("utf-8-sig")))


async def test_an_open_file_has_the_pieces_and_hashes_that_a_run_records(project):
    names = ["../CLAUDE.md", "CLAUDE.md", "docs/style.md", "src/CLAUDE.md"]
    names += [".claude/rules/money.md", ".claude/skills/deploy/SKILL.md"]
    seen = {piece.id: piece.sha256 for name in names for piece in opened(project, name).pieces}
    recorded = pieces((await snapshot_project(project, DEFAULT_AGENT.layout, execute)).setup)
    assert seen == {piece.id: piece.sha256 for piece in recorded}
    assert len(seen) == 7


@pytest.mark.parametrize("name", ["README.md", "CLAUDE.local.md", "../other/CLAUDE.md"])
def test_other_markdown_is_left_alone(project, name):
    assert opened(project, name) is None


def test_an_unsaved_edit_changes_only_its_own_piece(project):
    before = opened(project, "CLAUDE.md").pieces
    edit = lambda text: text.replace("\n", "\r\n").replace("cents", "euros")  # noqa: E731
    after = opened(project, "CLAUDE.md", edit).pieces
    assert [a.sha256 == b.sha256 for a, b in zip(before, after, strict=True)] == [True, False]


@pytest.mark.parametrize(
    ("path", "differs"),
    [
        ("app/.claude/rules/new.md", True),
        ("app/docs/style.md", True),
        ("app/.mcp.json", True),
        ("app/src/CLAUDE.md", True),
        ("app/README.md", False),
        ("app/.claude/settings.local.json", False),
        ("other/CLAUDE.md", False),
    ],
)
async def test_only_an_edit_of_the_setup_differs_from_head(project, path, differs):
    write(project.root.parent, {path: "{}"})
    edit = await latest_edit(project, opened(project, "CLAUDE.md").setup, execute)
    assert edit == (Edit("HEAD", "this edit") if differs else None)


async def test_a_committed_edit_is_held_against_the_commit_before_or_the_branchs_base(project):
    root, setup = project.root.parent, opened(project, "CLAUDE.md").setup
    git(root, "branch", "-M", "main")
    git(root, "switch", "-qc", "shorter")
    commit_all(write(root, {"app/docs/style.md": "Tabs.\n"}))
    assert await latest_edit(project, setup, execute) == Edit("HEAD~1", "the last commit")
    commit_all(write(root, {"app/README.md": "More.\n"}))
    base = git(root, "rev-parse", "main")[:12]
    assert await latest_edit(project, setup, execute) == Edit(base, "this branch")
    git(root, "branch", "-f", "main")
    assert await latest_edit(project, setup, execute) is None


async def test_todays_hashes_are_those_that_a_run_would_record(project):
    more = {
        "zelda.config.yaml": "setupPaths: [notes]\n",
        ".gitignore": "notes\n*.log\nprivate.md\n",
        "notes/ignored.txt": "It is listed in setupPaths.",
        ".claude/rules/private.md": "git ignores it.\n",
        ".claude/hooks/lint.sh": "true\n",
        ".claude/settings.json": '{"model": "opus"}',
        ".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
        "../shared/deploy/last.log": "git ignores it.",
    }
    project = load_project(write(project.root, more))
    recorded = (await snapshot_project(project, DEFAULT_AGENT.layout, execute)).hashes
    assert await todays_hashes(project, execute) == recorded and len(recorded) > 10
