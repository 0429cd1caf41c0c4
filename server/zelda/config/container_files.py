"""Checks the files that a container comes from: the agentbox script and devcontainer.json.

The editor's findings and a run both ask here, so that they agree. Nothing here starts a program.
"""

from pathlib import Path

from zelda.config.discovery import is_executable, is_file, is_folder
from zelda.errors import Code, ZeldaError

USUAL_DEVCONTAINER_FILES = (".devcontainer/devcontainer.json", ".devcontainer.json")


def devcontainer_candidates(setting: bool | str, project: Path, repository: Path) -> list[Path]:
    """Lists the files that the value of `execution.devcontainer` may mean, the best one first."""
    if isinstance(setting, str):
        path = project / setting
        return [path, *(path / name for name in ("devcontainer.json", *USUAL_DEVCONTAINER_FILES))]
    return [folder / name for folder in (project, repository) for name in USUAL_DEVCONTAINER_FILES]


def agentbox_problem(configured: str, path: Path) -> ZeldaError | None:
    """Says why `agentboxPath` is unusable, or returns None if it is fine.

    `configured` is the text in the file, and `path` is where it leads.
    """
    if is_executable(path):
        return None
    if is_folder(path):
        fault, remedy = "is a folder", "Name the agentbox executable itself, not its folder."
    elif is_file(path):
        fault, remedy = "is not executable", f"Make it executable: chmod +x '{path}'"
    else:
        fault = "does not exist"
        remedy = "Correct execution.agentboxPath, or remove it to use the agentbox on PATH."
    return ZeldaError(
        Code.AGENTBOX_PATH_INVALID, f"Configured agentboxPath {fault}: {configured}", remedy
    )
