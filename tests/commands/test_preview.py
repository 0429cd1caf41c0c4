"""A preview says what the agent's request shows, whatever Zelda expected."""

from tests.setup.reading import read
from zelda.commands.preview import Started, preview_of
from zelda.setup.pieces import pieces

SKILL = ".claude/skills/s/SKILL.md"
LONG = "Keep every amount of money in whole cents, and round only once."


def preview(files, request, loaded=()):
    found = preview_of("a", read(files), Started(request, set(loaded)))
    return found, {row.piece: row for row in found.rows}


def test_what_arrived_has_the_tokens_that_coverage_gives_it():
    files = {
        "CLAUDE.md": f"## A\nSee @package.json\n\n<!-- {LONG} -->\n## B\nb",
        "package.json": '{"name": "x"}',
        SKILL: f"---\ndescription: Hidden\nuser-invocable: false\n---\n{LONG}",
    }
    found, rows = preview(files, '## A\nSee @package.json\n## B\nb\n{"name": "x"}\n- s: Hidden')
    assert all(row.loaded for row in found.rows) and not found.problems
    tokens = {piece.id: piece.tokens for piece in pieces(read(files))}
    assert {id: row.tokens for id, row in rows.items()} == tokens | {"package.json": 4}


def test_a_piece_that_is_not_in_the_request_is_named_whatever_the_agent_reports():
    silent, _ = preview({"CLAUDE.md": LONG}, "Other words.")
    assert silent.errors == ["The agent did not load CLAUDE.md."]
    reported, rows = preview({"CLAUDE.md": LONG}, "Other words.", loaded=["CLAUDE.md"])
    assert not rows["CLAUDE.md"].loaded and "CLAUDE.md is not in" in reported.warnings[0]


def test_a_skill_that_is_listed_by_name_alone_has_that_size():
    found, rows = preview({SKILL: f"---\ndescription: {LONG}\n---\n"}, "Skills:\n- s\n- t: T")
    assert (rows[SKILL].loaded, rows[SKILL].tokens, found.errors) == (True, 1, [])
    assert found.warnings[0].startswith(f"{SKILL} lost its description")


def test_what_never_loads_is_a_warning_with_its_cause_unless_it_is_a_copy():
    files = {"CLAUDE.md": LONG, "AGENTS.md": LONG, "lib/AGENTS.md": "Nested."}
    found, rows = preview(files, LONG)
    assert [row.piece for row in found.rows if row.loaded or row.tokens] == ["CLAUDE.md"]
    assert rows["lib/AGENTS.md"].never == "nothing leads to it" and not found.errors
    (warning,) = found.warnings
    assert warning.startswith("lib/AGENTS.md never loads")


def test_what_arrives_against_expectation_is_shown_as_loaded():
    _, rows = preview({"CLAUDE.md": "Root.", "lib/AGENTS.md": LONG}, f"Root.\n{LONG}")
    assert rows["lib/AGENTS.md"].loaded and rows["lib/AGENTS.md"].tokens
