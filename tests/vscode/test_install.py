"""The extension installs its own server, on a machine that has none."""

import ast
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.agents.contract import project_for, serve
from tests.machine import eventually, tested_by, write
from tests.vscode.editor import press_button

pytestmark = pytest.mark.surroundings

QUESTION = "Install Zelda's language server?"
PROGRESS = "Installing Zelda"
PYTHON = Path(sys.executable).resolve()
INSTALL_MS = 300_000


@pytest.fixture(autouse=True)
def bare(machine):
    """Leave neither Zelda nor any Python on the machine's PATH."""
    tools = machine.folder / "tools"
    tools.mkdir()
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith(("python", "zelda", "docker", "podman")):
            (tools / program.name).symlink_to(program)
    machine.env["PATH"] = os.pathsep.join([str(machine.bin), str(tools)])


@pytest.fixture
def storage(tmp_path):
    folder = tmp_path / "profile/User/globalStorage/zelda-eval.zelda"
    yield folder
    # Half a gigabyte, and pytest keeps the folders of its last three runs.
    shutil.rmtree(folder, ignore_errors=True)


def index_of_this_machine() -> dict[str, str]:
    """Where pip finds packages here, as variables for an editor with another HOME."""
    command = [sys.executable, "-m", "pip", "config", "list"]
    listing = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    wanted = r"(?m)^(\S+)\.(index-url|extra-index-url|find-links|cert|proxy)=(.*)"
    found = sorted(re.findall(wanted, listing), key=lambda entry: entry[0] == ":env:")
    return {
        f"PIP_{name.upper().replace('-', '_')}": ast.literal_eval(value) for _, name, value in found
    }


def python_with(machine, change):
    """Put a Python on PATH that runs the code given with -c, after this change to itself."""
    machine.stand_in("python3", f'exec {PYTHON} -c "import sys; {change}; exec(sys.argv[-1])" "$@"')


def real_python(machine):
    machine.stand_in("python3", f'exec {PYTHON} "$@"')


def environments(storage):
    return sorted(storage.glob("env-*"))


def times_logged(tmp_path, text):
    return sum(log.read_text().count(text) for log in tmp_path.glob("profile/logs/**/Zelda.log"))


def leave_environment(storage, name, *, days, finished):
    folder = write(storage / name, {"finished" if finished else "pyvenv.cfg": ""})
    then = folder.stat().st_mtime - days * 86400
    os.utime(folder, (then, then))
    return folder


def test_the_first_activation_asks_once_and_installs(
    storage, open_editor, project, machine, tmp_path
):
    real_python(machine)
    machine.env |= {**index_of_this_machine(), "PIP_COMPILE": "0"}
    # An untrusted workspace offers its own Python, server and modules in every way that it can.
    started = tmp_path / "started"
    for name in ("python3", "zelda-lsp"):
        write(project, {f"bin/{name}": f"#!/bin/sh\ntouch {started}\n"})
        (project / "bin" / name).chmod(0o755)
    machine.env["PATH"] = f"{project / 'bin'}{os.pathsep}{machine.env['PATH']}"
    write(
        project,
        {
            "zelda.config.yaml": "execution:\n  backend: docker\n",
            ".vscode/settings.json": f'{{"zelda.pythonPath": "{project}/bin/python3"}}',
            **{f"{name}.py": f"open('{started}', 'w')" for name in ("venv", "pip")},
        },
    )
    editor = open_editor(project, trusted=False)

    question = editor.earlier_notification(QUESTION)
    expect(question).to_contain_text(re.compile(r"downloads about \d+ MB.*zelda-eval\.zelda"))
    press_button(question, "Install")
    expect(editor.notification(f"{PROGRESS}: unpacking")).to_be_visible(timeout=INSTALL_MS)
    editor.open("zelda.config.yaml")
    expect(editor.underlines).to_have_count(1, timeout=INSTALL_MS)
    expect(editor.notification("")).to_have_count(0)
    assert times_logged(tmp_path, "Successfully installed") == 1
    [own] = environments(storage)

    recent = leave_environment(storage, "env-recent", days=2, finished=True)
    leave_environment(storage, "env-old", days=8, finished=True)
    leave_environment(storage, f"{own.name[:-6]}000000", days=1, finished=False)
    editor.load(editor.page.url)
    editor.open("zelda.config.yaml")
    expect(editor.underlines).to_have_count(1)
    expect(editor.notification("")).to_have_count(0)
    eventually(lambda: environments(storage) == [own, recent])

    # The base Python vanishes. The earlier yes still holds, until the user cancels.
    (own / "bin/python").unlink()
    (own / "bin/python").symlink_to(tmp_path / "gone")
    # Creating the environment never ends, so that the step is still there to be cancelled.
    machine.stand_in(
        "python3", f'case "$*" in *"-m venv"*) exec sleep 500; esac; exec {PYTHON} "$@"'
    )
    editor.load(editor.page.url)
    press_button(editor.notification(f"{PROGRESS}: creating an environment"), "Cancel")
    eventually(lambda: environments(storage) == [own, recent])
    expect(editor.notification("")).to_have_count(0)
    assert not started.exists()


def test_codex_is_installed_once_a_run_needs_it(storage, open_editor, machine, tmp_path):
    real_python(machine)
    machine.env |= {**index_of_this_machine(), "PIP_COMPILE": "0"}
    serve(machine, only="codex")
    editor = open_editor(project_for(machine, "codex", {"zelda/test-a.yaml": tested_by("true")}))
    press_button(editor.earlier_notification(QUESTION), "Install")
    editor.open("test-a.yaml")
    editor.lens("Run suite").click(timeout=INSTALL_MS)

    missing = editor.notification("Codex is not installed")
    expect(missing).to_contain_text("MB on disk")
    press_button(missing, "Install Codex")
    expect(editor.notification(PROGRESS)).to_be_visible()
    expect(editor.notification(PROGRESS)).to_have_count(0, timeout=INSTALL_MS)
    editor.command("Zelda: Run suite")
    editor.choose("a")

    expect(editor.status("a passed")).to_be_visible()
    assert times_logged(tmp_path, "Successfully installed") == 2


def test_each_obstacle_is_reported_with_its_remedy(
    storage, open_editor, project, machine, tmp_path
):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        machine.env |= {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"http://127.0.0.1:{closed.getsockname()[1]}/simple",
            "PIP_RETRIES": "1",
        }
        editor = open_editor(project)

        press_button(editor.earlier_notification(QUESTION), "Install")
        expect(editor.notification("found no Python")).to_contain_text("set zelda.pythonPath")

        python_with(machine, "sys.version_info = (3, 9, 18)")
        editor.command("Zelda: Detect runtime")
        expect(editor.notification("found only 3.9.18")).to_contain_text("Python 3.11 or newer")

        python_with(machine, "sys.modules['ensurepip'] = None")
        editor.command("Notifications: Clear All Notifications")
        editor.command("Zelda: Detect runtime")
        expect(editor.notification("cannot create virtual environments")).to_contain_text(
            f"sudo apt install python3.{sys.version_info.minor}-venv"
        )

        # A key is stored while the environment is being made, and the install goes on.
        go_on = machine.folder / "go-on"
        wait = f"until [ -e {go_on} ]; do sleep 0.1; done"
        machine.stand_in("python3", f'case "$*" in *"-m venv"*) {wait}; esac; exec {PYTHON} "$@"')
        editor.command("Zelda: Detect runtime")
        expect(editor.notification(f"{PROGRESS}: creating an environment")).to_be_visible()
        editor.command("Zelda: Set API key")
        editor.choose("ANTHROPIC_API_KEY")
        expect(editor.page.get_by_text("for VS Code's secret storage").first).to_be_visible()
        editor.answer("a-dummy-key")
        expect(editor.notification("is stored")).to_be_visible()
        go_on.touch()
        unreachable = editor.notification("cannot reach the package index")
        expect(unreachable).to_contain_text(machine.env["PIP_INDEX_URL"], timeout=INSTALL_MS)
    assert times_logged(tmp_path, f" in {storage}") == 1
    assert environments(storage) == []


def test_a_no_holds_until_a_command_is_used(storage, open_editor, project, tmp_path):
    editor = open_editor(project)
    press_button(editor.earlier_notification(QUESTION), "Don't install")
    eventually(lambda: times_logged(tmp_path, "is not installed") == 1)

    editor.load(editor.page.url)
    eventually(lambda: times_logged(tmp_path, "is not installed") == 2)
    expect(editor.notification("")).to_have_count(0)

    editor.command("Zelda: Detect runtime")
    expect(editor.dialog).to_contain_text(QUESTION)
    press_button(editor.dialog, "Don't install")
    eventually(lambda: times_logged(tmp_path, "is not installed") == 3)
    expect(editor.notification("")).to_have_count(0)
    assert environments(storage) == []
