"""Says what a call of one of Codex's tools is, and what it means.

Newer models call every tool from a script, through `exec`. So a transcript holds what Codex reports
having done, and the model's own call only where Codex reports nothing of it.
"""

import contextlib
import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from zelda.records.actions import Action, ActionState, Replacement
from zelda.records.transcript import ToolCall, Transcript

SHELL, PATCH, SPAWN = "exec_command", "apply_patch", "spawn_agent"
RAW_CALLS = ("function_call", "custom_tool_call")
RAW_OUTPUTS = ("function_call_output", "custom_tool_call_output")

_TELLING_ARGUMENTS = ("cmd", "agent_type", "task_name", "query", "path")
_OBSERVING = re.compile(r"exec_command|write_stdin|web_search|mcp__.+")
_STOPPED = re.compile(r"blocked by PreToolUse hook|Rejected\(|rejected by (user|the user)")
_STOPPED_IN_A_SCRIPT = re.compile(
    r"(?s)Command blocked by PreToolUse hook: .*?\. Command: (.*)|Rejected\(\\?\"`(.*)` rejected"
)
_FAILED = re.compile(r"Script failed|unsupported call|\w+ (verification )?failed|failed to ")
# Codex has no tool for skills. The model uses one by reading its file.
_SKILL_READ = re.compile(
    r"(?:^|[;&|(\n])\s*(?:cat|sed(?! -i)|head|tail|nl|less|bat|awk|Get-Content)\s([^;&|>\n]*)"
)
_SKILL_FILE = re.compile(r"([^/\\\s'\"]+)[/\\]SKILL\.md")
_PATCHED_FILE = re.compile(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?((?:(?!\*\*\* ).*\n)*)")


def call_of_item(item: Mapping[str, Any], *, is_over: bool) -> ToolCall | None:
    """Returns the call behind an item that Codex reports, if it is one."""
    given: Any
    match item["type"]:
        case "commandExecution":
            name, given = SHELL, {"cmd": unwrapped(item["command"]), "workdir": item["cwd"]}
            result = item["aggregatedOutput"] or ""
            if item["exitCode"]:
                result = f"Exit code {item['exitCode']}\n{result}"
        case "fileChange":
            changes = [
                {"path": one["path"], "kind": one["kind"]["type"], "diff": one["diff"]}
                | ({"moved_to": to} if (to := one["kind"].get("move_path")) else {})
                for one in item["changes"]
            ]
            name, given, result = PATCH, {"changes": changes}, ""
        case "mcpToolCall":
            name, given = f"mcp__{item['server']}__{item['tool']}", item["arguments"]
            result = (item["error"] or {}).get("message") or text_of(
                (item["result"] or {}).get("content", "")
            )
        case "webSearch":
            name, given, result = "web_search", {"query": item["query"]}, ""
        case _:
            return None
    call = ToolCall(tool_name=name, input=given, id=item["id"])
    failed = item.get("status") in ("failed", "declined")
    return call.answered(result, is_error=failed) if is_over else call


def unreported_calls(
    asked: Mapping[str, Any], output: Mapping[str, Any], reported: Mapping[str, ToolCall]
) -> dict[str, ToolCall]:
    """Returns, by id, what the model's own call and its output add to the `reported` calls."""
    id, result = asked["call_id"], text_of(output["output"])
    if known := reported.get(id):
        # A command that runs on in the background has no end to report yet.
        return {id: known.answered(result, is_error=False)} if known.result is None else {}
    name, given = _name_of(asked), _arguments_of(asked)
    if name == "exec":
        if stopped := _STOPPED_IN_A_SCRIPT.search(result):
            name, given = SHELL, {"cmd": stopped[1] or unwrapped(stopped[2])}
        elif reported and not result.startswith("Script failed"):
            return {}
    failed = bool(_STOPPED.search(result) or _FAILED.match(result))
    return {id: ToolCall(tool_name=name, input=given, id=id, result=result, is_error=failed)}


def call_asked(asked: Mapping[str, Any]) -> ToolCall:
    """Returns one of the model's own calls, still without its result."""
    return ToolCall(tool_name=_name_of(asked), input=_arguments_of(asked), id=asked["call_id"])


def unwrapped(command: str | list[str]) -> str:
    """Returns the line that Codex gave to a shell, as in `/bin/bash -lc 'make test'`."""
    with contextlib.suppress(ValueError):
        words = shlex.split(command) if isinstance(command, str) else command
        if len(words) >= 3 and words[-2].lower() in ("-c", "-lc", "-command", "/c"):
            return words[-1]
    return command if isinstance(command, str) else shlex.join(command)


def text_of(content: Any) -> str:
    if not isinstance(content, list):
        return str(content)
    return "\n".join(part.get("text", f"[{part.get('type')}]") for part in content)


def actions_in(transcript: Transcript) -> Iterator[Action]:
    for message in transcript.messages:
        by_sub_agent = bool(message.parent_tool_use_id)
        if message.content:
            yield Action("said", message.content, by_sub_agent=by_sub_agent)
        for call in message.tool_calls:
            yield from actions_of(call, by_sub_agent=by_sub_agent)


def actions_of(call: ToolCall, *, by_sub_agent: bool) -> Iterator[Action]:
    tool, given = call.tool_name, call.arguments
    used = Action(
        "used",
        tool,
        call,
        output=call.result or "",
        observes=bool(_OBSERVING.fullmatch(tool)),
        tool=tool,
        state=_state(call),
        by_sub_agent=by_sub_agent,
    )
    if tool == SHELL:
        line = str(given.get("cmd", ""))
        yield replace(used, kind="ran", subject=line, folder=given.get("workdir"))
        for name in _SKILL_FILE.findall(" ".join(_SKILL_READ.findall(line))):
            yield replace(used, subject=name, helper="skill", output="", observes=False)
    elif tool == PATCH and given.get("changes"):
        for change in given["changes"]:
            edits = _replacements(change["kind"], change["diff"])
            yield replace(used, kind="changed", subject=change["path"], replacements=edits)
            if "moved_to" in change:
                yield replace(used, kind="changed", subject=change["moved_to"], replacements=edits)
    elif tool == "view_image":
        yield replace(used, kind="read", subject=str(given.get("path", "")))
    elif tool == SPAWN:
        yield replace(used, subject=str(given.get("agent_type") or "default"), helper="agent")
    elif tool.startswith("mcp__"):
        yield replace(used, subject=tool.removeprefix("mcp__"), helper="mcp")
    else:
        yield used


def describe_call(call: ToolCall) -> str:
    given = call.arguments
    telling = [str(given[name]) for name in _TELLING_ARGUMENTS if name in given][:1]
    if call.tool_name == PATCH:
        telling = [change["path"] for change in given.get("changes", [])]
    return " ".join([call.tool_name, *telling])


def _name_of(asked: Mapping[str, Any]) -> str:
    space = asked.get("namespace") or ""
    return f"{space.rstrip('_')}__{asked['name']}" if space.startswith("mcp__") else asked["name"]


def _arguments_of(asked: Mapping[str, Any]) -> Any:
    if asked["name"] == PATCH and "input" in asked:
        return {"changes": list(_changes_in(asked["input"]))}
    with contextlib.suppress(KeyError, ValueError):
        return json.loads(asked["arguments"])
    return asked.get("arguments") or asked.get("input")


def _changes_in(patch: str) -> Iterator[dict[str, str]]:
    for verb, path, lines in _PATCHED_FILE.findall(patch):
        diff = re.sub(r"(?m)^\+", "", lines) if verb == "Add" else lines
        yield {"path": posixpath.normpath(path.strip()), "kind": verb.lower(), "diff": diff}


def _replacements(kind: str, diff: str) -> tuple[Replacement, ...]:
    if kind != "update":  # Then the diff is the file's whole text.
        return (("", diff),) if kind == "add" else ((diff, ""),)
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
    return ((old, new),)


def _state(call: ToolCall) -> ActionState:
    if call.result is None:
        return "unanswered"
    if not call.is_error:
        return "done"
    ran = call.result.startswith("Exit code")
    return "stopped" if not ran and _STOPPED.search(call.result) else "failed"
