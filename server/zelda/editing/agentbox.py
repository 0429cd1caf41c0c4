"""Is `agentboxPath` usable? Judged by stat alone: opening a file must never start a program."""

import os
from pathlib import Path

from zelda.config.discovery import is_file, is_folder
from zelda.errors import Code, ZeldaError


def is_executable(path: Path) -> bool:
    return is_file(path) and os.access(path, os.X_OK)


def agentbox_problem(configured: str, path: Path) -> ZeldaError | None:
    """`configured` is the text in the file, and `path` where it leads."""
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
