import json

from zelda.agents.registry import DEFAULT_AGENT
from zelda.setup.files import Scope, SetUp
from zelda.setup.pieces import pieces, without

BEFORE, SECTION, AFTER = (
    "\ufeff# T\r\n\r\n## A\r\na\u2028\x0c\r\n".encode(),
    b"## B\r\nb\r\n### C\r\n\r\n",
    b"## D\n\xffd",
)
FILES = {
    "CLAUDE.md": BEFORE + SECTION + AFTER,
    ".claude/skills/s/SKILL.md": b"",
    ".claude/skills/s/run.sh": b"",
    ".claude/skills/s2/SKILL.md": b"",
    ".mcp.json": b'{"mcpServers": {"a": {}, "b": {}}}',
    ".claude/settings.json": b'{"permissions": {"deny": ["Bash(rm *)"]}, "hooks": {}}',
}
SETUP = SetUp(Scope(DEFAULT_AGENT.layout, ""), FILES)


def left_out(id):
    return without([piece for piece in pieces(SETUP) if piece.id == id], SETUP)


def test_the_rest_of_a_file_stays_byte_for_byte():
    assert left_out("CLAUDE.md#B") == {"CLAUDE.md": BEFORE + AFTER}


def test_a_skill_goes_with_its_folder_and_a_server_alone():
    assert left_out(".claude/skills/s/SKILL.md") == dict.fromkeys(
        [".claude/skills/s/SKILL.md", ".claude/skills/s/run.sh"]
    )
    assert json.loads(left_out(".mcp.json#a")[".mcp.json"]) == {"mcpServers": {"b": {}}}


def test_no_set_up_still_forbids_what_the_team_forbids():
    assert json.loads(SETUP.scope.layout.safeguards(SETUP)[".claude/settings.json"]) == {
        "permissions": {"deny": ["Bash(rm *)"]}
    }
