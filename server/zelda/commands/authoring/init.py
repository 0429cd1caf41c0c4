"""Turns a folder into a project whose first run works."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path

from zelda.config.discovery import PROJECT_FILES, repository_root
from zelda.config.project import load_project
from zelda.config.toolchain import Toolchain, choose_image, detect_toolchain
from zelda.errors import ZeldaError
from zelda.sandbox.detection import agentbox_on_path
from zelda.sandbox.devcontainer.cli import find_cli
from zelda.sandbox.devcontainer.definition import find_definition

_PROJECT = """\
# Zelda's project file. `zelda check` finds mistakes in it, and in the suites.

judgeModel: sonnet  # It grades the criteria. Remove it if you set execution.agent.

# Runs in each fresh copy of the project, before the agent. Ignored files are not in that copy.
{setup}

execution:
  backend: container  # Or local: on this machine, without isolation.
{source}  # agentboxPath: /path/to/agentbox
  taskSize: medium  # The agent's turns: small 10, medium 25, large 50, xl 100.

metrics:
  requirementFulfillment: true  # A judge grades the acceptance criteria.
  {correctness}functionalCorrectness: true  # The suite's buildCommand and testCommand must succeed.
"""

_SUITE = """\
# One task for the agent, with how to grade it. Replace it with a task from your own work.

prompt: |
  Write OVERVIEW.md for a developer who is new to this project. In at most 30 lines,
  say what the project does and how to run its tests. Change nothing else.

acceptanceCriteria:
  - OVERVIEW.md says what the project does
  - OVERVIEW.md says how to run the tests, or that there are none
  - No other file was changed

{test}
"""


@dataclass(frozen=True)
class WrittenFile:
    file: Path
    action: str
    """This is `Created`, `Replaced`, `Updated` or `Kept`."""


def initialise(folder: Path, *, force: bool) -> list[WrittenFile]:
    toolchain = detect_toolchain(folder)
    existing = (folder / name for name in PROJECT_FILES if (folder / name).exists())
    written = [
        _write(next(existing, folder / PROJECT_FILES[0]), _project(folder, toolchain), force)
    ]
    project = load_project(folder)
    suites = project.suite_files()
    if force or not suites or "example" in suites:
        example = suites.get("example", project.test_dir / "test-example.yaml")
        test = _key("testCommand", toolchain.test_command, "make test")
        written.append(_write(example, _SUITE.format(test=test), force))
    return [*written, _ignore_state(folder / ".gitignore")]


def _project(folder: Path, toolchain: Toolchain) -> str:
    if agentbox_on_path():
        source = ""
    elif find_cli() and _has_devcontainer(folder):
        source = "  devcontainer: true  # Or, in its place, an image or agentbox.\n"
    else:
        image, toolchain = choose_image(toolchain)
        source = f"  image: {image}  # Any glibc image. Or, in its place, agentbox.\n"
    return _PROJECT.format(
        source=source,
        setup=_key("setupCommand", toolchain.setup_command, "npm ci"),
        correctness="" if toolchain.test_command else "# ",
    )


def _has_devcontainer(folder: Path) -> bool:
    with contextlib.suppress(ZeldaError):
        return bool(find_definition(True, folder, repository_root(folder.resolve())))
    return False


def _key(name: str, value: str | None, example: str) -> str:
    if value is None:
        return f"# {name}: {example}"
    return f"{name}: {json.dumps(value) if ': ' in value or ' #' in value else value}"


def _write(file: Path, text: str, force: bool) -> WrittenFile:
    existed = file.exists()
    if existed and not force:
        return WrittenFile(file, "Kept")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")
    return WrittenFile(file, "Replaced" if existed else "Created")


def _ignore_state(file: Path) -> WrittenFile:
    existed = file.exists()
    content = file.read_bytes() if existed else b""
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    if any(line.strip().strip("/") == ".zelda" for line in lines):
        return WrittenFile(file, "Kept")
    newline = b"\r\n" if b"\r\n" in content else b"\n"
    gap = newline if content and not content.endswith(b"\n") else b""
    with file.open("ab") as appended:
        appended.write(gap + b".zelda/" + newline)
    return WrittenFile(file, "Updated" if existed else "Created")
