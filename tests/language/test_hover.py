import json

import pytest
from markdown_it import MarkdownIt

from tests.language.screen import PROJECT_FILE, RUN_FILE, SUITE_FILE


@pytest.mark.parametrize(
    "text", ["execution:\n  back$0end: local", "execution: {backend: lo$0cal}"]
)
def test_hover_gives_meaning_values_and_default(screen, text):
    shown = screen.hover(text)
    assert "Where the agent and the checks execute" in shown
    assert "- `local`:" in shown
    assert "Default: `container`" in shown


def test_hover_reaches_into_lists(screen):
    assert "**task_id**" in screen.hover("tasks:\n  - task$0_id: a", RUN_FILE)


def test_hover_works_above_a_syntax_error(screen):
    assert "Default: `sonnet`" in screen.hover("judge$0Model: opus\ntestDir: 'open")


@pytest.mark.parametrize("text", ["unkn$0own: 1", "# pro$0mpt", "prompt: |\n  Some $0prose"])
def test_no_hover_away_from_known_keys(screen, text):
    assert screen.hover(text, SUITE_FILE) is None


PROJECT = "execution: {backend: local, maxTurns: 7}\nsetupCommand: npm ci\n"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("execution: {back$0end: container}", "In force: `container` from this suite"),
        ("execution: {back$0end: container}", "Overrides: `local` from zelda.config.yaml"),
        ("setup$0Command:", None),
        ("exec$0ution: {model: opus}", "- backend: `local` from zelda.config.yaml"),
        ("exec$0ution: {model: opus}", "- timeoutSeconds: `1800` by default"),
        ("exec$0ution: {taskSize: xl}", "- maxTurns: `100` from taskSize in this suite"),
        ("execution: {task$0Size: xl}", "Limit on turns: `100` from taskSize in this suite"),
        ("execution: {task$0Size: xl, maxTurns: 3}", "turns: `3` from maxTurns in this suite"),
        ("execution: {back$0end: docker}", "not valid"),
        ("metrics: {effi$0ciency: false}", "In force: `false` from this suite"),
        ("staticAnalysis:\n- ru$0ff", 'In force: `["ruff"]`'),
    ],
)
def test_hover_tells_the_value_in_force_and_its_origin(screen, text, told):
    (screen.root / PROJECT_FILE).write_text(PROJECT)
    shown = screen.hover(text, SUITE_FILE)
    assert told in shown if told else "In force" not in shown


@pytest.mark.parametrize(
    "value", ["`` [a](command:b) `", "a\n\n![b](http://c)", "<img src=a> **b**", "`" * 200]
)
def test_a_value_stays_text(screen, value):
    shown = screen.hover(f"setup$0Command: {json.dumps(value)}")
    last = MarkdownIt().parse(shown)[-2]
    assert [token.type for token in last.children] == ["text", "code_inline", "text"]
