"""Findings in the set-up, in a folder that has no project."""

import pytest
from playwright.sync_api import expect

from tests.machine import commit_all, git, write

pytestmark = pytest.mark.surroundings


def test_claude_md_starts_the_server_and_a_renamed_path_has_a_fix(open_editor, tmp_path):
    text = "# Shop\n\nBe brief.\n\nRun the tests.\n\nPrices belong in `src/cart.py`.\n"
    root = write(tmp_path / "work/shop", {"CLAUDE.md": text, "src/cart.py": "cart = 1\n"})
    commit_all(root)
    git(root, "mv", "src/cart.py", "src/basket.py")
    editor = open_editor(root.parent)  # No search at start-up finds the file there.
    editor.open("CLAUDE.md")

    warnings = editor.page.locator(".editor-instance .squiggly-warning")
    expect(warnings).to_have_count(1)
    editor.hover_over(warnings, "Git shows that it is now src/basket.py")
    editor.page.screenshot(path=tmp_path / "finding.png")
    editor.go_to_line_end(7)
    editor.press(*["ArrowLeft"] * 4)
    editor.command("Auto Fix...")
    expect(editor.text).to_contain_text("src/basket.py")
    expect(warnings).to_have_count(0)
