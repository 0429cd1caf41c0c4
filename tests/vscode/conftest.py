"""Fixtures that open a project in real VS Code, with the packaged extension."""

import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from filelock import FileLock

from tests.surroundings import REPOSITORY, require
from tests.vscode import code_server
from tests.vscode.editor import Editor


@pytest.fixture(scope="session")
def extensions(tmp_path_factory) -> Path:
    """A folder of extensions that holds the VSIX, built from the current sources."""
    for program in ("code-server", "chromium", "node", "npm", "make"):
        require(program)
    folder = tmp_path_factory.mktemp("vscode")
    client = REPOSITORY / "client-vscode"
    # xdist's workers share the checkout.
    with FileLock(client / "dist" / "build.lock"):
        subprocess.run(["make", "extension"], cwd=REPOSITORY, check=True)
        code_server.install(client / "zelda.vsix", folder / "profile", folder / "extensions")
    return folder / "extensions"


@pytest.fixture
def project(tmp_path) -> Path:
    """A copy of the demo project, whose suite is `basket`."""
    demo = REPOSITORY / "server" / "zelda" / "commands" / "authoring" / "demo_project"
    return shutil.copytree(demo, tmp_path / "shop", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.fixture
def open_editor(extensions, machine, tmp_path):
    """Open a folder in a clean profile. For runs, call `machine.serve` first."""
    with ExitStack() as stack:

        def open_editor(folder: Path, *, trusted=True, settings=None) -> Editor:
            address, process = stack.enter_context(
                code_server.serve(
                    tmp_path / "profile", extensions, machine.env, settings or {}, trusted
                )
            )
            page = stack.enter_context(code_server.browse())
            stack.callback(page.screenshot, path=tmp_path / "last-screen.png")
            editor = Editor(page, process)
            editor.load(f"{address}?folder={folder}")
            return editor

        yield open_editor
