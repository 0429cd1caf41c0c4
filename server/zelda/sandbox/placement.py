"""Decides whether a suite runs in a container or on this machine."""

from pathlib import Path

from zelda.config.container_files import agentbox_problem
from zelda.config.discovery import locate
from zelda.config.models import Backend, Execution
from zelda.errors import Code, ZeldaError
from zelda.sandbox.detection import Runtime, agentbox_on_path


def choose_backend(execution: Execution, project_root: Path, runtime: Runtime) -> Backend:
    """Returns a suite's backend. It falls back to `local` only if there is no container runtime."""
    if execution.backend == "local":
        return "local"
    if runtime.name is None:
        if execution.require_container:
            raise no_runtime(runtime, "execution.requireContainer forbids running without one")
        return "local"
    if not (execution.image or execution.devcontainer):
        find_agentbox(execution.agentbox_path, project_root)
    return "container"


def no_runtime(runtime: Runtime, consequence: str) -> ZeldaError:
    cause = runtime.cause or "Neither Docker nor Podman was found."
    remedy = "Start it" if runtime.cause else "Install Docker or Podman"
    if "permission denied" in cause:
        remedy = "Join the group that owns its socket, or use a rootless engine"
    return ZeldaError(Code.RUNTIME_UNAVAILABLE, cause, f"{remedy}: {consequence}.")


def find_agentbox(configured: str | None, project_root: Path) -> Path:
    if configured:
        path = locate(project_root, configured)
        if problem := agentbox_problem(configured, path):
            raise problem
        return path
    if found := agentbox_on_path():
        return found
    raise ZeldaError(
        Code.AGENTBOX_NOT_FOUND,
        "A container runtime is available, but agentbox was not found on PATH",
        "Install agentbox (https://github.com/fletchgqc/agentbox) and put it on PATH or in "
        "execution.agentboxPath. Or do without it: set execution.image to any glibc image, "
        "execution.devcontainer to true, or execution.backend to 'local', which has no isolation.",
    )
