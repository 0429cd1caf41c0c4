"""What reaches the model. `tests/differential` holds these rules against the real Claude Code."""

import json

import pytest

from tests.setup.reading import read
from zelda.setup.faults import sentence, setup_faults
from zelda.setup.pieces import pieces

SKILL, AGENT, RULE = ".claude/skills/s/SKILL.md", ".claude/agents/a.md", ".claude/rules/r.md"


def causes(files):
    return [(fault.file, fault.cause) for fault in read(files).reading.faults]


def piece(files, id):
    return next(one for one in pieces(read(files)) if one.id == id)


@pytest.mark.parametrize(
    "text",
    [
        *(f"See @docs/a.md{sign} It helps." for sign in ".,:);!?"),
        "**@docs/a.md**",
        "[@docs/a.md](docs/a.md)",
        "@./docs/a.md#part",
        "Not `@docs/a.md` but @docs/a.md",
        "<!-- A note. --> @docs/a.md",
        "- run `cat @docs/a.md now`",
        "\ufeff---\r\nkey: value\r\n---\r\n😀\r\n\r\n> @docs/a.md\r\n",
    ],
)
def test_an_import_is_found_in_every_form_with_its_place(text):
    setup = read({"CLAUDE.md": text, "docs/a.md": "Text."})
    (found,) = setup.reading.imports["CLAUDE.md"]
    shown = setup.text("CLAUDE.md")
    assert shown[found.span.start : found.span.stop].removeprefix("./") == "docs/a.md"
    assert found.span.start == shown.rindex("@") + 1
    assert "docs/a.md" in setup.steering() and not setup.reading.faults


@pytest.mark.parametrize(
    "text",
    [
        "<!-- @docs/a.md -->",
        "Text <!-- @docs/a.md and @gone.md -->",
        "We use @acme/query. Ask @maria, or me@example.org.",
        "1. Write a test:\n\n    ```py\n    @pytest.fixture\n    @docs/a.md\n    ```",
        "Mark it with @pytest.mark.slow or @app.config(debug).",
        "- `npm install @scope/gone.js --save`",
        "Write @path/to/file.md, @docs/<name>.md or @~/mine.md",
    ],
)
def test_what_is_no_import_loads_nothing_and_is_no_fault(text):
    setup = read({"CLAUDE.md": text, "docs/a.md": "Text."})
    assert not setup.imported and not setup.reading.faults


@pytest.mark.parametrize(
    ("text", "other", "cause"),
    [
        ("See @docs/my notes.md.", "docs/my notes.md", "import-cut-by-space"),
        ("See @package.json.", "package.json", "import-punctuation"),
        ("Style (@style.md)", "style.md", "import-punctuation"),
        ("见 @style.md。", "style.md", "import-punctuation"),
        ("@überblick.md", "überblick.md", "import-punctuation"),
    ],
)
def test_an_import_that_fails_has_a_cause_and_a_fix(text, other, cause):
    (fault,) = read({"CLAUDE.md": text, other: "Text."}).reading.faults
    assert (fault.cause, fault.target) == (cause, other)
    mended = text[: fault.span.start] + fault.replacement + text[fault.span.stop :]
    assert read({"CLAUDE.md": mended, other: "Text."}).imported == {other}


def test_a_missing_import_is_named_without_its_full_stop():
    setup = read({"CLAUDE.md": "See @docs/gone.md. And @b.mdx", "b.mdx": "Text."})
    assert [sentence(fault, setup).split(". ")[0] for fault in setup.reading.faults] == [
        "CLAUDE.md imports docs/gone.md, which is not in the agent's copy.",
        "CLAUDE.md names b.mdx with @, but Claude Code imports no .mdx file",
    ]


def test_the_fifth_import_in_a_row_is_no_piece():
    files = {"CLAUDE.md": "@1.md"} | {f"{n}.md": f"@{n + 1}.md" for n in range(1, 6)}
    assert {one.id for one in pieces(read(files))} == {"CLAUDE.md", "1.md", "2.md", "3.md", "4.md"}
    assert causes(files) == [("4.md", "import-too-deep")]


def test_imports_go_through_links_and_start_from_the_real_file():
    files = {"CLAUDE.md": "@docs/a.md", "real/a.md": "@b.md", "real/b.md": "Text."}
    setup = read(files, links={"docs": "real"})
    assert [one.id for one in pieces(setup)] == ["CLAUDE.md", "real/a.md", "real/b.md"]
    assert not setup.reading.faults


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_front_matter_is_read_as_loosely_as_claude_code_reads_it(newline):
    files = {
        SKILL: "---\ndescription: Use when: asked\nargument-hint: [a] [b]\n---\nBody.",
        RULE: "---\npaths: **/*.{ts,js}, docs/**\n---\nBody.",
    }
    files = {name: text.replace("\n", newline) for name, text in files.items()}
    assert not causes(files)
    assert piece(files, SKILL).sent == "- s: Use when: asked"
    assert piece(files, RULE).reach.globs == ("**/*.{ts,js}", "docs/**")


@pytest.mark.parametrize(
    ("path", "text", "cause", "when"),
    [
        (".claude/skills/flat.md", "Text.", "misplaced", "never"),
        (".claude/skills/s/skill.md", "Text.", "misplaced", "never"),
        (".claude/skills/group/s/SKILL.md", "Text.", "misplaced", "never"),
        (".claude/skill/s/SKILL.md", "Text.", "misplaced", "never"),
        (".claude/rules/r.mdc", "Text.", "misplaced", "never"),
        (".claude/agents/a.yaml", "description: A", "misplaced", "never"),
        (".agents/skills/s/SKILL.md", "Text.", "for-another-agent", "never"),
        ("lib/.claude/commands/c.md", "Text.", "below-the-project", "never"),
        (AGENT, "---\ndescription: A\n---\n", "no-name", "never"),
        (AGENT, "---\nname: a\n---\n", "no-description", "never"),
        (AGENT, "\n---\nname: a\ndescription: A\n---\n", "front-matter-misplaced", "never"),
        (RULE, "---\npaths: ./src/**\n---\nText.", "paths-never-match", "never"),
        (RULE, "---\nUse tabs.\n---\nText.", "front-matter-broken", "start"),
        (SKILL, "---\ndescription: A\nstray words\n---\n", "front-matter-broken", "start"),
        (SKILL, "---\ndescription: Fixes #12 and more\n---\n", "description-cut", "start"),
        (SKILL, "---\ndescription: A --- B\n---\n", "description-cut", "start"),
        (SKILL, f"---\ndescription: {'a' * 1537}\n---\n", "description-cut", "start"),
    ],
    ids=lambda value: value[:30],
)
def test_a_file_that_is_lost_in_whole_or_in_part_has_a_cause(path, text, cause, when):
    assert causes({path: text}) == [(path, cause)]
    assert read({path: text}).reading.reach[path].when == when


def test_files_that_belong_to_a_skill_or_are_for_people_are_no_faults():
    skill = "---\ndescription: A\n---\n"
    others = [".claude/skills/s/AGENTS.md", ".claude/skills/s/more/SKILL.md", ".claude/notes/n.md"]
    others += [".claude/agents/README.md", ".claude/skills/README.md", "assets/AGENTS.md"]
    others += ["plugins/p/skills/s/resources/AGENTS.md"]
    files = {"CLAUDE.md": "Text.", SKILL: skill, ".agents/skills/s/SKILL.md": skill}
    assert not causes(files | dict.fromkeys(others, "Words."))


def test_of_two_with_one_name_only_one_is_offered():
    files = {SKILL: "---\ndescription: A\n---\n", ".claude/commands/s.md": "B"}
    assert causes(files) == [(".claude/commands/s.md", "shadowed")]


@pytest.mark.parametrize(
    ("claude_md", "when"),
    [
        ("<!-- Empty. -->", "later"),
        ("@AGENTS.md", "never"),
        ("@lib/AGENTS.md", "start"),
        ("In the library, read `lib/AGENTS.md` first.", "asked"),
    ],
)
def test_a_nested_agents_md_needs_something_that_leads_to_it(claude_md, when):
    files = {"CLAUDE.md": claude_md, "AGENTS.md": "Root.", "lib/AGENTS.md": "Nested."}
    nested = piece(files, "lib/AGENTS.md")
    assert (nested.reach.when, nested.tokens > 0) == (when, when in ("start", "later"))
    assert (("lib/AGENTS.md", "nothing-leads-to-it") in causes(files)) == (when == "never")


def test_a_run_warns_once_of_a_fault_that_many_files_have():
    files = {"CLAUDE.md": "Text."} | {f"p{n}/AGENTS.md": "Nested." for n in range(9)}
    (warning,) = setup_faults(read(files))
    assert warning.startswith("p0/AGENTS.md never loads") and "8 more" in warning


def test_what_is_not_sent_has_no_tokens():
    files = {
        "CLAUDE.md": f"## A\n<!-- {'x' * 400} -->\n## B\nb\n\n<!-- {'x' * 400} -->\n",
        SKILL: "---\ndescription: A\ndisable-model-invocation: true\n---\n",
        RULE: "Text.",
        ".claude/settings.json": json.dumps({"claudeMdExcludes": ["**/rules/**"]}),
    }
    tokens = {one.id: one.tokens for one in pieces(read(files)) if one.kind != "file"}
    assert tokens == {"CLAUDE.md#B": 2, SKILL: 0, RULE: 0}


def test_a_byte_order_mark_makes_the_first_line_plain_text():
    assert piece({"CLAUDE.md": "\ufeff<!-- A note. -->"}, "CLAUDE.md").sent == "<!-- A note. -->"
    assert read({"CLAUDE.md": "\ufeff@a.md", "a.md": "Text."}).imported == {"a.md"}


def test_a_misspelled_claude_md_is_a_fault_unless_agents_md_stands_in():
    assert causes({"claude.md": "Text.", RULE: "Text."}) == [("claude.md", "misplaced")]
    assert not causes({"claude.md": "Text.", "AGENTS.md": "Text."})


@pytest.mark.parametrize(("newline", "sent"), [("\n", "- s: [a] b"), ("\r\n", "- s: Body.")])
def test_line_endings_decide_what_front_matter_is_forgiven(newline, sent):
    text = "---\ndescription: [a] b\n---\nBody.".replace("\n", newline)
    assert piece({SKILL: text}, SKILL).sent == sent


def test_hostile_front_matter_is_only_broken():
    assert causes({SKILL: f"---\n- {'[' * 100_000}\n---\n"}) == [(SKILL, "front-matter-broken")]
