"""`make screenshots` takes the pictures in client-vscode/media/ from the demo."""

import contextlib
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.machine import Machine, write
from tests.surroundings import REPOSITORY
from tests.vscode import code_server
from tests.vscode.editor import Editor

CLIENT = REPOSITORY / "client-vscode"
SETTINGS = {
    "breadcrumbs.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.fontSize": 13,
    "window.commandCenter": False,
    "window.title": "Zelda",
    "workbench.colorTheme": "Dark Modern",
    "workbench.editor.enablePreview": False,
}


def take(editor, name):
    editor.command("Notifications: Clear All Notifications")
    editor.page.mouse.move(600, 10)
    editor.page.wait_for_timeout(1500)
    editor.page.screenshot(path=CLIENT / f"media/{name}.png")


def play(editor):
    editor.command("Zelda: Try the demo")
    expect(editor.lens("this edit, keep")).to_be_visible(timeout=240_000)
    editor.page.set_viewport_size({"width": 1280, "height": 520})
    editor.widen_side_bar(100)
    editor.fold_test_explorer()
    take(editor, "effect")

    editor.line("no float ever").click()
    editor.press("Control+Shift+K")  # Without this rule, the last picture's trial fails.
    expect(editor.line("no float ever")).to_have_count(0)
    editor.press("Control+S")
    expect(editor.page.locator(".tab.dirty")).to_have_count(0)  # Or closing it would ask.
    editor.command("View: Close All Editors")
    editor.row("basket #1 (before)").click()
    editor.command("View: New Editor Group to the Right")
    editor.context_menu(editor.row("basket #1 (before)"), "Show changes")
    take(editor, "runs")

    editor.command("View: Close All Editor Groups")
    editor.command("Preferences: Toggle between Light/Dark Themes")
    editor.fold_test_explorer()
    editor.test("basket").first.click()
    editor.test("whole number").dblclick()
    editor.run_test("basket")
    expect(editor.message("True division")).to_be_visible()
    editor.page.set_viewport_size({"width": 1440, "height": 520})
    take(editor, "criterion")


def main():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback((machine := Machine(folder)).close)
        profile, extensions = folder / "profile", folder / "extensions"
        code_server.install(CLIENT / "zelda.vsix", folder / "installer", extensions)
        serving = code_server.serve(profile, extensions, machine.env, SETTINGS, trusted=True)
        address, process = stack.enter_context(serving)
        editor = Editor(stack.enter_context(code_server.browse()), process)
        editor.load(f"{address}?folder={write(folder / 'empty', {'notes.txt': ''})}")
        try:
            play(editor)
        except BaseException:
            editor.page.screenshot(path=CLIENT / "dist/last-screen.png")
            raise


if __name__ == "__main__":
    main()
