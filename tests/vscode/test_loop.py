"""The Test Explorer, the lenses on the set-up, and the Runs view."""

import re
import shutil

import pytest
import yaml
from playwright.sync_api import expect

from tests.machine import DONE, bash, commit_all, eventually, suite, tested_by, write
from tests.vscode.editor import press_button

pytestmark = pytest.mark.surroundings

ALIVE = "[go](command:workbench.action.files.newUntitledFile) ![i](https://x.invalid/i.png) "
ALIVE += "<img src=x onerror=alert(1)><script>alert(1)</script> $(bug)"
MONEY = "\n## Money\nNow no float ever holds a price.\n"


def are_level(*locators):
    boxes = [locator.bounding_box() for locator in locators]
    if None in boxes:  # One of them is being redrawn.
        return False
    middles = [box["y"] + box["height"] / 2 for box in boxes]
    return max(middles) - min(middles) <= 5


def test_a_failing_criterion_shows_on_its_line_as_text(open_editor, project, machine):
    write(project, {"zelda/test-broken.yaml": suite(setupCommand="exit 3")})
    script = yaml.safe_load((project / "script.yaml").read_text())
    script["agent"][-1] = {"say": ALIVE}
    script["judge"][1]["reason"] = f"A float. {ALIVE}"
    machine.serve(agent=script["agent"], judge=script["judge"])
    editor = open_editor(project)
    editor.open("test-basket.yaml")
    editor.show_tests()
    editor.test("basket").click()
    editor.command("Test: Run All Tests")
    expect(editor.dialog).to_contain_text(re.compile(r"Start 2 evaluations.*\$", re.DOTALL))
    press_button(editor.dialog, "Run")

    message = editor.message("A float.")
    expect(message).to_contain_text("“(100 - percent) / 100”")
    eventually(lambda: are_level(message, editor.line("whole number")))
    editor.expect_state("takes its percentage", "Passed")
    editor.expect_state("whole number", "Failed")
    editor.expect_state("broken", "Errored")

    hover = editor.hover_over(editor.line("whole number"), "A float.", {"x": 90, "y": 8})
    expect(hover).to_contain_text("[go](command:workbench")
    expect(hover.locator("a[data-href], img, script, .codicon-bug")).to_have_count(0)

    editor.fold_test_explorer()
    expect(editor.row("1 failed, 1 error")).to_be_visible()  # Until then its rows are redrawn.
    expect(editor.row("basket #1")).to_contain_text("failed")
    editor.context_menu(editor.row("basket #1"), "Show report")
    expect(editor.preview).to_contain_text("<script>alert(1)</script>")
    expect(editor.preview.locator("a[href^=command], img, script")).to_have_count(0)

    editor.context_menu(editor.row("basket #1"), "Show changes")
    expect(editor.diff).to_contain_text("(100 - percent) / 100")
    expect(editor.diff).to_contain_text("A shopping basket")
    basket = (project / "basket.py").read_text()
    write(project, {"basket.py": basket.replace("- percent", "- percent  # Mine.")})
    editor.context_menu(editor.row("basket #1"), "Apply changes")
    press_button(editor.dialog, "Merge")
    expect(editor.notification("Applied the changes")).to_be_visible()
    expect(editor.lens("Accept Incoming Change")).to_be_visible()
    assert "/ 100" in (project / "basket.py").read_text()

    editor.context_menu(editor.row("basket #1"), "Open a shell")
    expect(editor.terminal).to_contain_text("A shell in the workspace")
    editor.type_in_terminal("git status --short\n")
    expect(editor.terminal).to_contain_text("M basket.py")

    editor.reload()
    editor.open("test-basket.yaml")
    expect(editor.message("A float.")).to_be_visible()


def test_one_click_says_whether_an_edit_helped(open_editor, project, machine):
    config = (project / "zelda.config.yaml").read_text().replace("small", "small\n  trials: 4")
    commit_all(write(project, {"CLAUDE.md": "## Tests\nRun them.\n", "zelda.config.yaml": config}))
    machine.serve(**yaml.safe_load((project / "script.yaml").read_text()))
    editor = open_editor(project)
    editor.open("CLAUDE.md")
    expect(editor.lens("Test without this section")).to_have_count(1)
    expect(editor.lens("Did this edit help?")).to_have_count(0)

    editor.press("Control+End")
    editor.type(MONEY)  # It is not saved: the click has to do that.
    expect(editor.lens("Test without this section")).to_have_count(2)
    editor.lens("Did this edit help?").dblclick()
    expect(editor.dialog).to_contain_text(re.compile(r"Start 8 evaluations.*\$", re.DOTALL))
    press_button(editor.dialog, "Run")
    expect(editor.status("/8 done")).to_be_visible()
    # VS Code drops a pending refresh of the lenses when the text loses the focus, so these come
    # before the click.
    expect(editor.lens("your edit, keep")).to_be_visible()
    expect(editor.lens("loaded in 4/4 · this edit")).to_have_count(1)
    advice = editor.earlier_notification("0/4 passed before, and 4/4 with your edit")
    press_button(advice, "Open Source Control")
    expect(editor.page.locator(".part.sidebar")).to_contain_text("Source Control")
    expect(editor.notification("could not be saved")).to_have_count(0)

    editor.line("Now no float").click()
    editor.type(" Ever.")
    expect(editor.lens("stale: this edit")).to_have_count(1)
    write(project, {".vscode/settings.json": '{"zelda.showResults": false}'})
    expect(editor.lens("")).to_have_count(0)


def test_a_terminals_run_outlives_a_reload_and_is_stopped_and_resumed(open_editor, machine):
    gates = [machine.folder / name for name in ("first", "second")]
    waits = [bash(f"until [ -e {gate} ]; do sleep 0.1; done") for gate in gates]
    project = machine.project({"zelda/test-slow.yaml": tested_by("true")})
    machine.serve(agent=[{"say": ALIVE, **waits[0]}, {"say": "Halfway.", **waits[1]}, DONE])
    editor = open_editor(project)
    editor.show_tests()
    run = machine.zelda(project, "run", "--detach", "--json").json["id"]

    expect(editor.row("slow #1")).to_contain_text("Bash until")
    editor.reload()
    expect(editor.status("0/1 done")).to_be_visible()
    editor.show_tests()
    expect(editor.row("slow #1")).to_contain_text("Bash until")
    editor.row("slow #1").click()
    expect(editor.text).to_contain_text("[go](command:workbench")
    gates[0].touch()
    expect(editor.text).to_contain_text("Halfway.")

    editor.expect_state("slow", "Running")
    editor.command("Test: Cancel Test Run")
    expect(editor.row(run)).to_contain_text("slow cancelled")
    assert machine.zelda(project, "show", "--json").json["status"] == "cancelled"

    gates[1].touch()
    editor.context_menu(editor.row(run), "Resume")
    expect(editor.dialog).to_contain_text("$")
    press_button(editor.dialog, "Run")
    expect(editor.row(run)).to_contain_text("slow passed")
    editor.expect_state("slow", "Passed")


def test_two_projects_in_one_window_keep_apart(open_editor, project, machine, tmp_path):
    for name, command in [("api", "true"), ("web", "sleep 500")]:
        files = {
            "zelda.config.yaml": "execution: {backend: local}",
            "zelda/test-same.yaml": tested_by(command),
        }
        write(tmp_path / "monorepo" / name, files)
    shutil.copy(project / "CLAUDE.md", tmp_path / "monorepo")
    machine.serve()
    editor = open_editor(commit_all(tmp_path / "monorepo"))
    editor.open("CLAUDE.md")
    expect(editor.lens("Test without this section")).to_have_count(6)
    editor.show_tests()

    editor.run_test("api", "Run with trials…")
    expect(editor.page.get_by_text("How many trials").first).to_be_visible()
    editor.answer("2")
    press_button(editor.dialog, "Run")
    editor.expect_state("api", "Passed")
    editor.run_test("api", "Compare with HEAD")
    expect(editor.notification("nothing to compare")).to_be_visible()
    editor.expect_state("api", "Passed")
    editor.run_test("web")
    expect(editor.status("0/1 done")).to_be_visible()
    editor.command("Zelda: Cancel run")

    editor.fold_test_explorer()
    expect(editor.row(re.compile("^(api|web|2 passed|same cancelled)"))).to_have_text(
        [re.compile(text) for text in ("api", "2 passed", "web", "same cancelled")]
    )
