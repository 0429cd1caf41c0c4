"""Finding, starting and losing the language server, and workspace trust."""

import json

import pytest
from playwright.sync_api import expect

from tests.machine import commit_all, git
from tests.vscode.editor import press_button

pytestmark = pytest.mark.surroundings

MISTAKE = "execution:\n  backend: docker\n"


def write_program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_a_missing_server_is_reported_as_text_with_a_remedy(open_editor, project):
    path = "/nowhere/[click](command:workbench.action.files.newUntitledFile)"
    editor = open_editor(project, settings={"zelda.serverPath": path})

    message = editor.notification("zelda.serverPath does not name a program")
    expect(message).to_contain_text("Set it to the path of zelda-lsp")
    expect(message).to_contain_text("command:workbench.action")
    expect(message.locator(".notification-list-item-message a")).to_have_count(0)

    # Any change of a setting makes VS Code hand them all to the extension anew.
    editor.command("Notifications: Clear All Notifications")
    editor.command("View: Toggle Minimap")
    editor.open("basket.py")
    expect(editor.page.locator(".editor-instance .minimap")).to_be_visible()
    editor.command("Zelda: Detect runtime")
    expect(message).to_be_visible()


def test_a_server_that_fails_to_start_is_reported_once(open_editor, project, tmp_path):
    broken = write_program(tmp_path / "broken", "echo 'No module named pygls' >&2; exit 1")
    editor = open_editor(project, settings={"zelda.serverPath": str(broken)})

    message = editor.notification("language server did not start: No module named pygls")
    expect(message).to_contain_text("Install Zelda again")
    expect(editor.notification("")).to_have_count(1)
    press_button(message, "Show log")
    expect(editor.output).to_contain_text("No module named pygls")


def test_a_crashed_server_can_be_restarted(open_editor, project):
    (project / "zelda.config.yaml").write_text(MISTAKE)
    editor = open_editor(project)
    editor.open("zelda.config.yaml")
    expect(editor.underlines).to_have_count(1)

    [server] = editor.language_servers()
    server.kill()
    expect(editor.underlines).to_have_count(0)
    expect(editor.status("Zelda: stopped")).to_be_visible()
    assert not editor.language_servers()
    press_button(editor.notification("language server stopped"), "Restart")
    expect(editor.underlines).to_have_count(1)
    expect(editor.status("Zelda: stopped")).to_have_count(0)


def test_an_untrusted_workspace_is_checked_and_cannot_run_anything(
    open_editor, project, machine, tmp_path
):
    (project / "zelda.config.yaml").write_text(MISTAKE)
    started = tmp_path / "started"
    own_server = write_program(project / "server", f"touch {started}")
    git(commit_all(project), "config", "core.fsmonitor", str(own_server))
    machine.stand_in("docker", f"touch {started}")
    (project / ".vscode").mkdir()
    (project / ".vscode/settings.json").write_text(
        json.dumps({"zelda.serverPath": str(own_server)})
    )
    editor = open_editor(project, trusted=False)

    editor.open("zelda.config.yaml")
    expect(editor.underlines).to_have_count(1)
    editor.command("Zelda: Run suite")
    expect(editor.notification("runs nothing in an untrusted workspace")).to_be_visible()
    editor.command("Notifications: Clear All Notifications")
    editor.open("CLAUDE.md")
    editor.lens("Test without this section").first.click()
    expect(editor.notification("runs nothing in a workspace that is not trusted")).to_be_visible()
    assert not started.exists()
    assert not (project / ".zelda").exists()


def test_granting_trust_lets_the_commands_work(open_editor, project):
    editor = open_editor(project, trusted=False)
    editor.command("Zelda: Detect runtime")
    press_button(editor.notification("untrusted workspace"), "Manage trust")
    editor.trust_workspace()
    # Trust restarts the server, and only a trusted server names the backend.
    expect(editor.status("Zelda: local")).to_be_visible()

    editor.command("Zelda: Detect runtime")
    expect(editor.dialog).to_contain_text("Backend: local")
