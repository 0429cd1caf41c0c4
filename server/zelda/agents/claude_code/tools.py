"""Says what a call of one of Claude Code's tools means."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from zelda.records.actions import Action, ActionKind, ActionState, Helper, Replacement

if TYPE_CHECKING:
    from zelda.records.transcript import ToolCall, Transcript

# Each tool has a kind of action, and the argument that names what it acts on.
_TOOLS: dict[str, tuple[ActionKind, str]] = {
    "Bash": ("ran", "command"),
    "PowerShell": ("ran", "command"),
    "Read": ("read", "file_path"),
    "Edit": ("changed", "file_path"),
    "MultiEdit": ("changed", "file_path"),
    "Write": ("changed", "file_path"),
    "NotebookEdit": ("changed", "notebook_path"),
}
_OBSERVING = re.compile(
    r"Bash|PowerShell|BashOutput|TaskOutput|Read|Grep|Glob|LSP|WebFetch|WebSearch|mcp__.+"
)
_NO_OUTPUT = re.compile(r"\A\(\S+ completed with no output\)\Z")
_TELLING_ARGUMENTS = ("command", "file_path", "pattern", "skill", "subagent_type", "url", "query")
# Only its words tell a call that was refused from one that failed.
_STOPPED = re.compile(
    r"(<tool_use_error>|Error: )?("
    r"PreToolUse:|Hook PreToolUse:|Blocked by hook|\S+ operation blocked by hook"
    r"|Permission (to|for) |Claude requested permissions|The user doesn't want to "
    r"|This (Bash )?command (requires approval|contains multiple operations)"
    r"|.{0,200}(denied by (your )?permission|has been denied))"
)
_SHELL_FAILED = re.compile(r"(Error: )?(Exit code|Command (timed out|failed|was aborted))")


def actions_in(transcript: "Transcript") -> Iterator[Action]:
    for message in transcript.messages:
        by_sub_agent = bool(message.parent_tool_use_id)
        if message.content:
            yield Action("said", message.content, by_sub_agent=by_sub_agent)
        for call in message.tool_calls:
            yield action_of(
                call.tool_name,
                call.arguments,
                call.result,
                is_error=call.is_error,
                by_sub_agent=by_sub_agent,
                call=call,
            )


def action_of(
    tool: str,
    given: Mapping[str, Any],
    result: str | None,
    *,
    is_error: bool = False,
    by_sub_agent: bool = False,
    folder: str | None = None,
    timestamp: str = "",
    call: "ToolCall | None" = None,
) -> Action:
    """Says what one call means. `result` is None if none came, and its start is enough."""
    kind, subject, helper = _meaning(tool, given)
    shows_lines = tool == "Grep" and given.get("output_mode") == "content"
    return Action(
        kind,
        subject,
        call,
        helper,
        output="" if not result or _NO_OUTPUT.match(result) else result,
        observes=bool(_OBSERVING.fullmatch(tool)),
        tool=tool,
        state=_state(kind, result, is_error),
        replacements=_replacements(given, result or "") if kind == "changed" else (),
        searched=str(given.get("path", "")) if shows_lines else "",
        folder=folder,
        by_sub_agent=by_sub_agent,
        timestamp=timestamp,
    )


def describe_call(call: "ToolCall") -> str:
    """Names the tool and the argument that says most, as in `Edit basket.py`."""
    given = call.arguments
    telling = [str(given[name]) for name in _TELLING_ARGUMENTS if name in given]
    return " ".join([call.tool_name, *telling[:1]])


def _meaning(tool: str, given: Mapping[str, Any]) -> tuple[ActionKind, str, Helper | None]:
    if tool in _TOOLS:
        kind, argument = _TOOLS[tool]
        return kind, str(given.get(argument, "")), None
    if tool == "Skill":
        return "used", str(given.get("skill")).lstrip("/"), "skill"
    if tool in ("Agent", "Task"):
        return "used", str(given.get("subagent_type", "general-purpose")), "agent"
    if tool.startswith("mcp__"):
        return "used", tool.removeprefix("mcp__"), "mcp"
    return "used", tool, None


def _state(kind: ActionKind, result: str | None, is_error: bool) -> ActionState:
    if result is None:
        return "unanswered"
    if not is_error:
        return "done"
    if _SHELL_FAILED.match(result):
        return "failed"
    if _STOPPED.match(result) or (kind == "ran" and result.startswith("<tool_use_error>")):
        return "stopped"
    return "failed"


def _replacements(given: Mapping[str, Any], result: str) -> tuple[Replacement, ...]:
    for whole in ("content", "new_source"):
        if whole in given:
            return (("" if result.startswith("File created") else None, str(given[whole])),)
    edits = given.get("edits")
    return tuple(
        (str(edit.get("old_string", "")), str(edit.get("new_string", "")))
        for edit in (edits if isinstance(edits, list) else [given])
        if isinstance(edit, Mapping)
    )
