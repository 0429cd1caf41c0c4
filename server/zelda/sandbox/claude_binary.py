"""The Claude Code that ships inside the SDK's wheel, found without importing the SDK."""

import importlib.util
import shutil
from pathlib import Path

from zelda.errors import Code, ZeldaError


def sdk_folder() -> Path:
    spec = importlib.util.find_spec("claude_agent_sdk")
    assert spec and spec.origin
    return Path(spec.origin).parent


def host_claude() -> Path:
    """The wheel has none on systems that it is not built for, such as Alpine."""
    found = shutil.which("claude", path=sdk_folder() / "_bundled") or shutil.which("claude")
    if not found:
        raise ZeldaError(
            Code.EXECUTION_SESSION_FAILED,
            "claude-agent-sdk brings no Claude Code for this system, and none is on PATH",
            "Install Claude Code, so that `claude --version` works.",
        )
    return Path(found)
