"""A past session on an instruction's line, and the quick fix that drafts its expectation."""

import pytest
from playwright.sync_api import expect

from tests.machine import DONE, bash
from tests.past_sessions import have_session
from tests.vscode.editor import press_button
from zelda.agents.scripted.script import Step

pytestmark = pytest.mark.surroundings

RULES = "# Shop\n\nPrices are whole cents.\n\nBe brief.\n\nNever run `pip install`.\n"
DRAFT = {"line": 1, "name": "whole-cents", "never": {"add": "float"}}
ANSWER = Step(tool="StructuredOutput", input={"drafts": [DRAFT]})


def test_a_line_shows_its_sessions_and_drafts_its_expectation(open_editor, machine, tmp_path):
    machine.stand_in("pip", "true")
    model = machine.serve(
        lambda request: ANSWER if request.role == "judge" else None,
        cases=[{"when": "Add requests", "agent": [bash("pip install requests"), DONE]}],
    )
    project = machine.project({"CLAUDE.md": RULES}, "shop")
    for prompt in ("Add requests", "Say hello"):
        have_session(machine, project, prompt)
    editor = open_editor(project, settings={"zelda.showSessions": True})
    editor.open("CLAUDE.md")

    expect(editor.text).to_contain_text("followed in 1 of 2 sessions")
    editor.go_to_line_end(7)
    editor.press("Home")
    editor.command("Show or Focus Hover")
    expect(editor.hover).to_contain_text("pip install requests")
    editor.page.screenshot(path=tmp_path / "sessions.png")

    editor.press("Escape")
    expect(editor.quick_fix(7, "Draft an expectation")).to_be_visible()
    editor.press("Enter")
    expect(editor.text).to_contain_text("never: {run: pip install}")

    editor.command("Zelda: Draft expectations")
    expect(editor.dialog).to_contain_text("2 lines that no rule fits")
    editor.page.screenshot(path=tmp_path / "question.png")
    assert model.heard("judge") == "[]"
    press_button(editor.dialog, "Ask")
    expect(editor.text).to_contain_text("whole-cents")
    assert "expect" not in (project / "zelda.config.yaml").read_text()
