"""Is `agentboxPath` usable? Judged by stat alone: opening a file must never start a program."""

import os
from collections.abc import Iterator
from pathlib import Path

from zelda.config.discovery import is_file, is_folder
from zelda.config.document import Document
from zelda.config.finding import Finding, Severity
from zelda.config.kinds import RUN
from zelda.editing.sources import Source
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


def unusable_agentbox(source: Source, document: Document) -> Iterator[Finding]:
    path = ("execution", "agentboxPath")
    node = document.get(*path)
    if source.kind is RUN or node is None or not isinstance(node.value, str) or not node.value:
        return
    if problem := agentbox_problem(node.value, source.project.path(node.value)):
        written = document.get("execution", "backend")
        backend = written.value if written else source.project.config.execution.backend
        # The local backend never starts agentbox, so the run would succeed.
        severity: Severity = "warning" if backend == "local" else "error"
        yield Finding(
            problem.code, problem.message, problem.user_message, node.span, path, severity
        )
