"""The commands, from the palette to what is stored."""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

from tests.machine import LOCAL, commit_all, eventually, write
from tests.past_sessions import have_session
from tests.vscode.editor import press_button
from zelda.config.project import DEMO_MARK

pytestmark = pytest.mark.surroundings


def set_backend(project, backend) -> int:
    """Give the number of the line that was changed."""
    path = project / "zelda.config.yaml"
    before, after = re.split(r"(?m)(?<=^  backend: ).*", path.read_text())
    path.write_text(before + backend + after)
    return before.count("\n") + 1


def demo_script(project):
    return yaml.safe_load((project / "script.yaml").read_text())


def stored_results(project):
    return [json.loads(path.read_text()) for path in project.glob(".zelda/runs/*/result.json")]


def files_with(text, folder):
    # Unlike Path.rglob, os.walk passes over a folder that vanishes.
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    for file in filter(Path.is_file, paths):
        with suppress(FileNotFoundError):  # VS Code is still running.
            if text.encode() in file.read_bytes():
                yield file


def test_fix_a_mistake_run_the_suite_and_read_the_result(open_editor, project, machine):
    line = set_backend(project, "docker")
    machine.serve(**demo_script(project))
    editor = open_editor(project)
    editor.open("zelda.config.yaml")

    expect(editor.underlines).to_have_count(1)
    hover = editor.hover_over(editor.underlines, "execution.backend")
    expect(hover).to_contain_text("execution.backend must be 'container' or 'local'")

    editor.go_to_line_end(line)
    editor.press("Control+Backspace", "Control+Space")
    expect(editor.suggestions).to_have_text(["container", "local"])
    editor.type("local")
    expect(editor.underlines).to_have_count(0)

    # The fix is not saved: the command has to do that.
    editor.command("Zelda: Run suite")
    expect(editor.choices("Choose a suite")).to_have_text(["basket"])
    editor.choose("basket")
    press_button(editor.notification("basket passed"), "Show result")

    expect(editor.preview.get_by_role("heading").first).to_be_visible()
    expect(editor.preview).to_contain_text("passed")
    [result] = stored_results(project)
    assert (result["status"], result["outcome"]) == ("done", "passed")

    # If the only project is the demo, a new suite has no place yet.
    write(project, {DEMO_MARK: ""})
    editor.command("Zelda: New suite")
    expect(editor.notification("no zelda.config.yaml")).to_contain_text("Initialise project")


def test_without_a_runtime_the_fallback_is_reported_and_asked_about(open_editor, project, machine):
    set_backend(project, "container")
    machine.serve(**demo_script(project))
    editor = open_editor(project)

    expect(editor.status("Zelda: local (fallback)")).to_have_class(re.compile("warning-kind"))
    editor.status("Zelda: local (fallback)").click()
    expect(editor.dialog).to_contain_text("Runtime: none found")
    expect(editor.dialog).to_contain_text("Backend: local")
    press_button(editor.dialog, "Close")

    editor.command("Zelda: Run suite")
    editor.choose("basket")
    press_button(editor.dialog, "Cancel")
    editor.command("Zelda: Cancel run")
    expect(editor.notification("No run is in progress")).to_be_visible()
    assert stored_results(project) == []

    editor.command("Zelda: Run suite")
    editor.choose("basket")
    press_button(editor.dialog, "Run")
    expect(editor.notification("basket passed")).to_be_visible()


def test_from_an_empty_folder_to_a_run_with_a_stored_key(open_editor, project, machine, tmp_path):
    shutil.rmtree(project / "zelda")
    (project / "zelda.config.yaml").unlink()
    commit_all(project)
    fix = {"basket.py": "FIXED = True\n", "test_fix.py": "from basket import FIXED\n"}
    commit_all(write(project, fix), "Fix the crash with an empty basket")
    model = machine.serve(judge=[{"verdict": "pass", "quote": "Done."}])
    have_session(machine, project, "Hello")
    earlier = len(model.requests)
    key = machine.env.pop("ANTHROPIC_API_KEY")
    editor = open_editor(project)

    editor.command("Zelda: Check the set-up")
    press_button(editor.notification("No problems found"), "Audit past sessions")
    expect(editor.text).to_contain_text("1 session")
    editor.page.screenshot(path=tmp_path / "audit.png")
    editor.command("Zelda: Detect runtime")
    expect(editor.dialog).to_contain_text("Something keeps suites of shop from running")
    editor.page.screenshot(path=tmp_path / "runtime.png")
    press_button(editor.dialog, "Close")

    editor.command("Zelda: Run suite")
    press_button(editor.notification("no zelda.config.yaml"), "Initialise project")
    expect(editor.text).to_contain_text("OVERVIEW.md")
    editor.command("Zelda: New suite from a commit")
    editor.choose("Fix the crash with an empty basket")
    expect(editor.text).to_contain_text("test_fix.py")
    editor.command("Zelda: New suite")
    expect(editor.page.get_by_text("The suite's name").first).to_be_visible()
    editor.answer("Blank!")
    expect(editor.text).to_contain_text("Describe the task here")

    (project / "zelda.config.yaml").write_text(LOCAL)
    editor.command("Notifications: Clear All Notifications")
    editor.lens("Run suite").click()
    press_button(editor.notification("No API key was found"), "Set API key")
    editor.choose("ANTHROPIC_API_KEY")
    expect(editor.page.get_by_text("for VS Code's secret storage").first).to_be_visible()
    editor.answer(key)
    expect(editor.notification("is stored")).to_be_visible()
    editor.command("Zelda: Run suite")
    editor.choose("blank")
    expect(editor.status("blank ").filter(has_not_text="error")).to_be_visible()

    assert model.requests[earlier].headers["x-api-key"] == key
    eventually(lambda: list(files_with("from the editor's secret storage", tmp_path)))
    assert list(files_with(key, tmp_path)) == []
