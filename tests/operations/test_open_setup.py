import pytest

from tests.machine import commit_all, write
from zelda.config.project import load_project
from zelda.operations.open_setup import differs_from_head, open_setup
from zelda.operations.start import capture
from zelda.process import execute
from zelda.setup.pieces import pieces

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
    recorded = pieces((await capture(project, execute)).setup)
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
    assert await differs_from_head(opened(project, "CLAUDE.md"), execute) is differs
