"""Finds the hooks that Claude Code drops, never triggers, or cannot start."""

import json
import re
from collections.abc import Iterator

from zelda.agents.claude_code.validation.programs import Programs
from zelda.agents.claude_code.validation.settings import DROPS_THE_FILE
from zelda.agents.claude_code.validation.shapes import (
    STRINGS,
    ListOf,
    Mismatch,
    Object,
    OneOf,
    Shape,
    mismatches,
)
from zelda.config.nearest import nearest
from zelda.errors import Code
from zelda.yamldoc.finding import Finding, KeyPath
from zelda.yamldoc.jsonc import JsonNode

EVENTS = (
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "Notification"),
    *("UserPromptSubmit", "UserPromptExpansion", "SessionStart", "SessionEnd", "Stop"),
    *("StopFailure", "Interrupt", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact"),
    *("PreModelSwitch", "PostModelSwitch", "PermissionRequest", "PermissionDenied", "Setup"),
    *("TeammateIdle", "TaskCreated", "TaskCompleted", "Elicitation", "ElicitationResult"),
    *("ConfigChange", "WorktreeCreate", "WorktreeRemove", "InstructionsLoaded", "CwdChanged"),
    *("FileChanged", "DirectoryAdded", "MessageDisplay", "PreSkillShellCommand"),
)
# A hook on one of these may guard the permissions beside it, so a broken one takes the file along.
_GUARDS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest")
_COMMON: dict[str, Shape] = {
    "timeout": "number",
    "if": "string",
    "statusMessage": "string",
    "once": "boolean",
}
_HOOKS = {
    "command": Object(
        _COMMON | {"command": "string", "args": STRINGS, "async": "boolean"}, ("command",)
    ),
    "prompt": Object(_COMMON | {"prompt": "string"}, ("prompt",)),
    "agent": Object(_COMMON | {"prompt": "string"}, ("prompt",)),
    "http": Object(_COMMON | {"url": "string"}, ("url",)),
    "mcp_tool": Object(_COMMON | {"server": "string", "tool": "string"}, ("server", "tool")),
}
_ANY_HOOK = Object({"type": OneOf(tuple(_HOOKS))}, ("type",))
_GROUPS = ListOf(Object({"matcher": "string", "hooks": ListOf("anything")}, ("hooks",)))
_FORM = 'An event holds a list like [{"hooks": [{"type": "command", "command": "make lint"}]}].'


def hook_findings(root: JsonNode, programs: Programs) -> Iterator[Finding]:
    for event in _GUARDS:
        if (misplaced := root.children.get(event)) and misplaced.value:
            yield Mismatch((event,), misplaced, 'is outside "hooks"').finding(
                Code.SETTINGS_DROPPED, DROPS_THE_FILE, 'Move it into "hooks".'
            )
    hooks = root.children.get("hooks")
    if hooks is None:
        return
    if not isinstance(hooks.value, dict):
        is_fatal = any(isinstance(item.value, dict) for item in hooks.children.values())
        yield _dropped(Mismatch(("hooks",), hooks, "must map events to lists"), is_fatal)
        return
    for name, groups in hooks.children.items():
        if name in EVENTS:
            yield from _event_findings(str(name), groups, programs)
        elif groups.children:  # A key with a plain value is someone's comment.
            meant = nearest(str(name), EVENTS)
            remedy = f"Did you mean {meant}?" if meant else f"The events are {', '.join(EVENTS)}."
            unknown = Mismatch(("hooks", name), groups, "is not an event")
            yield unknown.finding(Code.HOOK_CANNOT_RUN, "never runs its hooks", remedy)


def _event_findings(event: str, groups: JsonNode, programs: Programs) -> Iterator[Finding]:
    is_fatal = event in _GUARDS and groups.value is not None
    for mismatch in mismatches(groups, _GROUPS, ("hooks", event)):
        yield _dropped(mismatch, is_fatal)
    for index, group in _items(groups):
        path: KeyPath = ("hooks", event, index)
        if event in _TOOL_EVENTS and (matcher := group.children.get("matcher")):
            yield from _matcher_findings(matcher, (*path, "matcher"))
        for place, hook in _items(group.children.get("hooks")):
            at = (*path, "hooks", place)
            wrong = list(mismatches(hook, _ANY_HOOK, at))
            wrong = wrong or list(mismatches(hook, _HOOKS[hook.value["type"]], at))
            yield from (_dropped(mismatch, is_fatal) for mismatch in wrong)
            if not wrong and hook.value["type"] == "command":
                yield from programs.findings(hook, at, Code.HOOK_CANNOT_RUN, "the hook")


def _items(node: JsonNode | None) -> list[tuple[str | int, JsonNode]]:
    return list(node.children.items()) if node and isinstance(node.value, list) else []


def _dropped(mismatch: Mismatch, is_fatal: bool) -> Finding:
    if is_fatal:
        return mismatch.finding(Code.SETTINGS_DROPPED, DROPS_THE_FILE, _FORM)
    return mismatch.finding(Code.HOOK_CANNOT_RUN, "drops the hook", _FORM)


def _matcher_findings(matcher: JsonNode, path: KeyPath) -> Iterator[Finding]:
    text = str(matcher.value)
    if found := re.fullmatch(r"(Bash|Edit|Write|Read)\([^|]*[ :/][^|]*\)", text):
        problem = "is a permission rule, and only a tool's name is matched"
        remedy = f'Match "{found[1]}", and give the hook "if": {json.dumps(text)}.'
        yield Mismatch(path, matcher, problem).finding(
            Code.HOOK_CANNOT_RUN, "never runs the hook", remedy
        )
    elif set(text.split("|")) <= {"bash", "edit", "write", "read", "grep", "glob"}:
        lower = Mismatch(path, matcher, "names tools in lower case", json.dumps(text.title()))
        yield lower.finding(Code.HOOK_CANNOT_RUN, "never runs the hook", "")
