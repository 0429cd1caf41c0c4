"""A trim's answers on the lines of CLAUDE.md."""

import pytest
from playwright.sync_api import expect

from tests.trims import FILES, finished, launched

pytestmark = pytest.mark.surroundings
TEXT = """## Build
MARK: run `make` before you test.

## History
The shop began in 2019 as a weekend project.
It moved to Python in 2021.

## Secrets
Never print a key.

## Style
Write clean, readable code.

## Tone
Be helpful and thorough.
"""


def test_what_can_go_is_dimmed_and_a_quick_fix_removes_it(open_editor, machine, tmp_path):
    machine.serve()
    root, _ = launched(machine, FILES | {"CLAUDE.md": TEXT})
    assert finished(root).trim.confirmed
    editor = open_editor(root)
    editor.open("CLAUDE.md")

    dimmed = editor.page.locator(".editor-instance .squiggly-inline-unnecessary")
    expect(editor.lens("trim: remove")).to_have_count(3)
    expect(editor.lens("trim: keep, a guard")).to_have_count(1)
    expect(dimmed.filter(has_text="weekend")).to_have_count(1)
    expect(dimmed.filter(has_text="print")).to_have_count(0)

    def fix(line, title):
        offer = editor.quick_fix(line, title)
        editor.page.screenshot(path=tmp_path / f"line-{line}.png")
        offer.click(force=True)  # The menu ignores the mouse until it has moved.

    fix(5, "Remove this section")
    expect(editor.text).not_to_contain_text("weekend")
    fix(8, "Remove all 2 sections")
    expect(dimmed).to_have_count(0)
    expect(editor.text).not_to_contain_text("thorough")
    expect(editor.text).to_contain_text("Secrets")

    editor.press("Control+Z", "Control+Z")
    editor.lens("Trim this file").click()
    expect(editor.dialog).to_contain_text("Testing 4 of 5 pieces")
