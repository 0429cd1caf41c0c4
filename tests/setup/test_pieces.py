import pytest

from zelda.agents.registry import DEFAULT_AGENT
from zelda.errors import ZeldaError
from zelda.setup.files import Scope, SetUp
from zelda.setup.pieces import pieces


def setup_of(files, folder=""):
    return SetUp(
        Scope(DEFAULT_AGENT.layout, folder), {path: text.encode() for path, text in files.items()}
    )


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("No heading.", [""]),
        ("# Title\n## A\na\n### Deep\nd\n## B\nb\n", ["#A", "#B"]),
        ("Intro\n# A\na\n## Part\np\n# B\nb", ["", "#A", "#B"]),
        ("\ufeff## A\r\na\r\n```\r\n## code\r\n```\r\n## A\r\nb\r\n", ["#A", "#A (2)"]),
        ("---\nkey: value\n---\nText", [""]),
    ],
)
def test_a_claude_md_is_cut_at_its_headings(text, ids):
    found = pieces(setup_of({"CLAUDE.md": text}))
    assert [piece.id.removeprefix("CLAUDE.md") for piece in found] == ids


def test_a_skills_hash_covers_its_whole_folder():
    skill = {".claude/skills/s/SKILL.md": "Use run.sh"}
    (one,) = pieces(setup_of({**skill, ".claude/skills/s/run.sh": "1"}))
    (two,) = pieces(setup_of({**skill, ".claude/skills/s/run.sh": "2"}))
    assert one.id == two.id and one.sha256 != two.sha256


def test_the_scope_is_above_and_below_the_project_but_not_beside_it():
    paths = ["CLAUDE.md", "p/.claude/rules/a.md", "p/a/src/CLAUDE.md", "p/b/CLAUDE.md", "p/a/x.md"]
    assert list(filter(Scope(DEFAULT_AGENT.layout, "p/a").holds, paths)) == paths[:3]


def test_imports_in_code_and_mail_addresses_are_not_imports():
    text = "@a.md and @../b\\ c.md, not `@d.md` or me@e.md or @~/f.md\n```\n@g.md\n```"
    assert [one.target for one in DEFAULT_AGENT.layout.imports("docs/CLAUDE.md", text)] == [
        "docs/a.md",
        "b c.md",
    ]


def test_the_nearest_server_wins_and_disabled_ones_stay_off():
    files = {
        ".mcp.json": '{"mcpServers": {"a": {"command": "far"}, "off": {}}}',
        "p/.mcp.json": '\ufeff{"mcpServers": {"a": {"command": "near", "args": ["token"]}}}',
        "p/.claude/settings.json": '{"disabledMcpjsonServers": ["off"]}',
    }
    assert [
        server.describe() for server in DEFAULT_AGENT.layout.mcp_servers(setup_of(files, "p"))
    ] == ["a (near)"]


def test_broken_settings_are_refused_because_their_deny_rules_would_be_lost():
    with pytest.raises(ZeldaError, match=r"settings\.json is not valid: .* line 2"):
        setup_of({".claude/settings.json": '{\n"permissions": ,}'}).mcp_servers()
