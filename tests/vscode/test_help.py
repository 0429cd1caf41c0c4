"""The hint, the hover and the lens, as a person sees them."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.surroundings

SUITE = """\
prompt: Round the total.
acceptanceCriteria:
  - The total is rounded once
execution:
  taskSize: medium
"""


def test_a_suite_is_explained_and_its_lens_saves_it_and_reports_errors(open_editor, project):
    file = project / "zelda/test-basket.yaml"
    file.write_text(SUITE)
    editor = open_editor(project)
    editor.open(file.name)
    expect(editor.text).to_contain_text("25 turns")

    editor.go_to_line_end(5)
    editor.press("Home")
    editor.command("Show or Focus Hover")
    expect(editor.hover).to_contain_text("Limit on turns: 25 from taskSize in this suite")

    editor.press("Escape")
    editor.go_to_line_end(5)
    editor.type("ish")
    editor.press("Escape")
    expect(editor.underlines).to_have_count(1)
    editor.lens("Run suite").click()
    message = editor.notification("execution.taskSize must be")
    expect(message.get_by_role("button", name="Show log")).to_be_visible()
    expect(editor.notification("")).to_have_count(1)
    assert "mediumish" in file.read_text()
