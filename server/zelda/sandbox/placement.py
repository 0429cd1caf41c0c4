"""Decide where a suite executes."""

from pathlib import Path

from zelda.config.models import Backend, Execution
from zelda.config.project import Project
from zelda.editing.agentbox import agentbox_problem
from zelda.errors import Code, ZeldaError
from zelda.sandbox.detection import Runtime, agentbox_on_path


def choose_backend(execution: Execution, project: Project, runtime: Runtime) -> Backend:
    """Without a runtime a suite falls back to `local`. With one, it never does."""
    if execution.backend == "local" or runtime.name is None:
        return "local"
    find_agentbox(execution.agentbox_path, project)
    raise ZeldaError(
        Code.CONTAINER_START_FAILED,
        f"{runtime.name} is available, but this version of Zelda cannot run containers yet",
        "Set execution.backend to 'local', or pass --backend local, to run on this machine.",
    )


def find_agentbox(configured: str | None, project: Project) -> Path:
    if configured:
        if problem := agentbox_problem(configured, project.path(configured)):
            raise problem
        return project.path(configured)
    if found := agentbox_on_path():
        return found
    raise ZeldaError(
        Code.AGENTBOX_NOT_FOUND,
        "A container runtime is available, but agentbox was not found on PATH",
        "Install agentbox (https://github.com/fletchgqc/agentbox) and put it on PATH or in "
        "execution.agentboxPath. Or set execution.backend to 'local', which has no isolation.",
    )
