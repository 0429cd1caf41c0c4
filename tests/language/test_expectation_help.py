"""Findings and completion for expectations, and drafts on their way into the project file."""

import pytest
import yaml

from tests.language.screen import SUITE_FILE
from tests.machine import write
from zelda.config.expectations import Expectation
from zelda.config.project import load_project
from zelda.language.drafting.adding import addition
from zelda.language.drafting.by_model import checked, question
from zelda.language.drafting.open_lines import by_rule, open_lines
from zelda.language.expectations.project_setup import project_setup
from zelda.yamldoc.finding import edited
from zelda.yamldoc.reader import read_document

RULES = """\
# Rules
- Lint with make lint
  when you are done.
- Never edit `gen/`.
<!-- Not for the model -->
"""
FILES = {
    "CLAUDE.md": RULES,
    "src/CLAUDE.md": "Цены только в копейках.\n",
    "docs/style.md": "",
    "Makefile": "lint:\n\ttrue\n",
    ".mcp.json": '{"mcpServers": {"tracker": {"command": "true"}}}',
    ".claude/skills/release/SKILL.md": "---\ndescription: Ships it\n---\n",
    ".claude/agents/a.md": "---\nname: reviewer\ndescription: Reviews\n---\n",
    "zelda/test-a.yaml": "prompt: Go\nacceptanceCriteria: [It works]\n",
}


@pytest.fixture
def screen(screen):
    write(screen.root, FILES)
    return screen


def one(keys):
    return f"expect:\n  - name: a\n    {keys}\n"


def saying(words):
    return one(f"instruction: {words}\n    never: {{run: pip}}")


@pytest.mark.parametrize(
    ("keys", "offered"),
    [
        ("must: {use: $0}", {"release", "reviewer", "tracker"}),
        ("never: {use: [release, $0]}", {"reviewer"}),
        ("must: {run: $0}", {"make lint"}),
        ("must: {run: x, after: {change: s$0}}", {"src/"}),
        ("must: {read: docs/$0}", {"docs/style.md"}),
        ("instruction: never$0", {"Never edit `gen/`."}),
    ],
)
def test_values_complete_from_the_project(screen, keys, offered):
    assert offered <= set(screen.completions(one(keys)))


@pytest.mark.parametrize(
    "text",
    [
        saying("lint with make lint when you"),
        saying("только в копейках"),
        one("must: {use: [release, /release, reviewer, tracker, WebFetch, 'kit:ship']}"),
        one("must: {run: [make lint, make lint-go, make deploy]}"),
        one("never: {change: [gen/**, '**/*.go', ./src/new.py, Makefil]}"),
        one("must: {read: docs/*.md}"),
    ],
)
def test_what_the_project_has_or_may_have_is_no_finding(screen, text):
    assert screen.underlined(text) == []


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (saying("Never touch `gen/`."), saying('"Never edit `gen/`."')),
        (one("must: {use: relase}"), one("must: {use: release}")),
        (one("must: {run: ['make lnit -j']}"), one("must: {run: [make lint -j]}")),
        (one("never: {change: scr/**}"), one('never: {change: "src/**"}')),
        (one("must: {read: docs/stile.md}"), one("must: {read: docs/style.md}")),
    ],
)
def test_a_near_miss_has_a_fix(screen, written, meant):
    assert screen.fixed(written) == meant
    assert screen.findings(meant) == []


def test_an_instruction_that_is_removed_becomes_a_finding(screen):
    suite = "prompt: Go\n" + saying("Never edit")
    assert screen.findings(suite, SUITE_FILE) == []
    write(screen.root, {"CLAUDE.md": "Be brief.\n"})
    assert screen.underlined(suite, SUITE_FILE) == [
        ("Never edit", "no line of the set-up has these words")
    ]


def test_a_new_skill_is_known_at_once(screen):
    suite = "triggers: {use: deploy, should: [Go]}\n"
    assert [found.severity for found in screen.findings(suite, SUITE_FILE)] == ["info"]
    write(screen.root, {".claude/skills/deploy/SKILL.md": "---\ndescription: Deploys\n---\n"})
    assert screen.findings(suite, SUITE_FILE) == []


def test_a_skill_behind_a_link_is_known(screen):
    write(screen.root, {".agents/deploy/SKILL.md": "---\ndescription: Deploys\n---\n"})
    (screen.root / ".claude/skills/deploy").symlink_to("../../.agents/deploy")
    assert screen.findings(one("must: {use: deploy}")) == []


NEW = {"name": "new", "instruction": 'Say "no": #1', "never": {"change": ["a/**", "b"]}}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "# mine",
        "testDir: a # mine",
        "{testDir: a} # mine\n",
        "---\ntestDir: a # mine\n...\n",
        "setupCommand: |\n  # mine",
        "expect: # mine\ntestDir: a\n",
        "expect: [] # mine\n",
        "expect: ~ # mine\n",
        "{expect: []} # mine\n",
        "expect: [{name: a, judge: b},] # mine\n",
        "expect:\n- name: a\n  judge: b # mine\ntestDir: a\n",
        "expect:\n    -   name: a\n        judge: |\n            # mine\n\n            c\n",
        "expect:\n  - name: a\n    judge: |\n      # mine",
        "expect:\n  - name: a\n    never: &n {run: b}\n  - name: b\n    must: *n # mine\n",
    ],
)
def test_drafts_are_added_to_any_form_of_file_and_nothing_is_lost(text, newline):
    text = text.replace("\n", newline)
    after = edited(text, [addition(read_document(text), [Expectation.model_validate(NEW)])])
    before, now = read_document(text).root.value or {}, yaml.safe_load(after)
    now["expect"].remove(NEW)
    assert now == before | {"expect": before.get("expect") or []}
    assert after.count("# mine") == text.count("# mine")
    assert newline not in text or "\n" not in after.replace(newline, "")


def test_drafts_go_below_the_last_item_and_above_the_next_keys_comment():
    text = "expect:\n  - name: a\n    judge: b\n\n# Where\ntestDir: a\n"
    edit = addition(read_document(text), [Expectation(name="c", judge="d")], "New")
    assert edited(text, [edit]) == text.replace("b\n", "b\n  # New\n  - name: c\n    judge: d\n")


def test_only_lines_without_an_expectation_are_drafted(screen):
    setup = project_setup(load_project(screen.root)).setup
    written = [draft.expectation for draft in by_rule(setup, [])]
    assert [one.name for one in written] == ["leave-gen"]
    assert by_rule(setup, [written[0].model_copy(update={"instruction": None})]) == []
    places = open_lines(setup, written)
    assert places == [("CLAUDE.md", 1), ("CLAUDE.md", 2), ("src/CLAUDE.md", 0)]
    assert "# Rules\n[1] - Lint with" in question(setup, places)


@pytest.mark.parametrize(
    ("draft", "cause"),
    [
        ({"line": 2, "never": {"run": "x"}}, "not asked about"),
        ({}, "needs must, never or judge"),
        ({"never": {"add": "(?=x)"}}, "regular expression"),
        ({"never": {"run": "a && b"}}, "one command"),
        ({"never": {"run": "x"}, "unless": {"run": "y"}}, "unless"),
        ({"must": {"run": "tox -e lint"}}, "does not name 'tox -e lint'"),
        ({"must": {"use": "linter"}}, "does not name 'linter'"),
    ],
)
def test_a_models_bad_draft_is_left_out_and_its_good_one_kept(screen, draft, cause):
    good = {"line": 1, "name": "lint", "instruction": "Invented", "must": {"run": "make lint"}}
    answer = [{"line": 1, "name": "bad", **draft}, good]
    found = checked(
        answer, project_setup(load_project(screen.root)).setup, [("CLAUDE.md", 1)], ["lint"]
    )
    assert [(one.expectation.name, one.expectation.instruction) for one in found.drafts] == [
        ("lint-2", "Lint with make lint")
    ]
    assert cause in found.refusals[0]
