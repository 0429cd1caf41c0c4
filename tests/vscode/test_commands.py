"""The three commands, from the palette to what is stored."""

import json
import re
import shutil

import pytest
import yaml
from playwright.sync_api import expect

from tests.machine import bash
from tests.vscode.editor import press_button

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


def test_fix_a_mistake_run_the_suite_and_read_the_result(open_editor, project, machine):
    line = set_backend(project, "docker")
    machine.serve(**demo_script(project))
    editor = open_editor(project)
    editor.open("zelda.config.yaml")

    expect(editor.underlines).to_have_count(1)
    expect(editor.hover_over_underline()).to_contain_text(
        "execution.backend must be 'container' or 'local'"
    )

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


def test_the_picker_spans_projects_and_puts_the_open_suite_first(open_editor, project, tmp_path):
    for name, suite in [("api", "login"), ("web", "search")]:
        copy = shutil.copytree(project, tmp_path / "monorepo" / name)
        (copy / "zelda/test-basket.yaml").rename(copy / f"zelda/test-{suite}.yaml")
    editor = open_editor(tmp_path / "monorepo")
    editor.open("test-search.yaml")

    editor.command("Zelda: Run suite")
    expect(editor.choices("Choose a suite")).to_have_text(["search", "login"])


def test_a_run_can_be_cancelled_by_command_and_by_button(open_editor, project, machine):
    machine.serve(agent=[bash("echo begun"), {"say": "Too late.", "delay": 120}])
    editor = open_editor(project)
    progress = editor.notification("Zelda: basket: Bash")

    editor.command("Zelda: Run suite")
    editor.choose("basket")
    expect(progress).to_be_visible()
    editor.command("Zelda: Cancel run")
    expect(editor.notification(re.compile("-001.*cancelled"))).to_be_visible()

    editor.command("Zelda: Run suite")
    editor.choose("basket")
    press_button(progress, "Cancel")
    expect(editor.notification(re.compile("-002.*cancelled"))).to_be_visible()

    assert [result["status"] for result in stored_results(project)] == ["cancelled"] * 2


def test_without_a_runtime_the_fallback_is_reported_and_asked_about(open_editor, project, machine):
    set_backend(project, "container")
    machine.serve(**demo_script(project))
    editor = open_editor(project)

    editor.command("Zelda: Detect runtime")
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


def test_a_missing_key_is_reported_with_its_remedy(open_editor, project):
    editor = open_editor(project)
    editor.command("Zelda: Run suite")
    editor.choose("basket")
    expect(editor.notification("ANTHROPIC_API_KEY")).to_be_visible()
