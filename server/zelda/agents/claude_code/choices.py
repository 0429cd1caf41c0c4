"""Knows how Claude Code chooses its model and its effort."""

import re
from typing import get_args

from zelda.agents.claude_code.layout import SETTINGS_FILE, ClaudeCodeLayout
from zelda.agents.prices import newest_model
from zelda.config.models import Effort, Execution
from zelda.errors import Code, ZeldaError
from zelda.setup.files import SetUp

_EFFORT_VARIABLE = "env.CLAUDE_CODE_EFFORT_LEVEL"
_FAMILIES = ("haiku", "sonnet", "opus", "fable")
# Left to itself, Claude Code takes one of these. Which one depends on the account and the cloud.
_BY_DEFAULT = ("sonnet", "opus")


def choices(execution: Execution, setup: SetUp) -> dict[str, str | None]:
    """Returns the `model` and `effort` in force. Raises if the settings overrule the effort."""
    told = {k: v for k, v in ClaudeCodeLayout().conditions(setup).items() if isinstance(v, str)}
    if execution.effort:
        _require_effort(execution.effort, told)
    return {
        "model": execution.model or told.get("env.ANTHROPIC_MODEL") or told.get("model"),
        "effort": execution.effort or told.get(_EFFORT_VARIABLE) or told.get("effortLevel"),
    }


def _require_effort(effort: Effort, told: dict[str, str]) -> None:
    levels = get_args(Effort)
    if (told.get(_EFFORT_VARIABLE) or effort) != effort:
        key = _EFFORT_VARIABLE
    elif told.get("maxEffortLevel") in levels[: levels.index(effort)]:
        key = "maxEffortLevel"
    else:
        return
    raise ZeldaError(
        Code.INVALID_ARGUMENT,
        f"The agent would not work with {effort} effort: {key} in {SETTINGS_FILE} overrules that",
        "Remove it there. effortLevel sets an effort that a run can change.",
    )


def owns_model(name: str) -> bool:
    return name.lower().startswith(_FAMILIES) or "claude-" in name.lower()


def likely_models(name: str | None) -> list[str]:
    """Returns the names under which price lists have the models that `name` may stand for."""
    name = (name or "default").lower().removesuffix("[1m]")
    if name in ("default", "opusplan", *_FAMILIES):
        families = [name] if name in _FAMILIES else _BY_DEFAULT
        return [newest_model("anthropic", f"claude-{family}") or family for family in families]
    # Clouds and gateways wrap the name, as in `us.anthropic.claude-sonnet-4-5-20250929-v1:0`.
    inner = re.search(r"claude-[a-z0-9.-]+?(?=-v\d|@|$)", name)
    return [inner[0] if inner else name]
