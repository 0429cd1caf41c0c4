"""Speaks the Responses API for the scripted model, so that one script drives Codex too.

A script names tools as Claude Code does. Those that Codex has in another form are translated.
"""

import itertools
import json
import re
import shlex
import time
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from zelda.agents.scripted.script import Call, Step

_CUT_SHORT = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}
_SECONDS_A_PIECE = 0.25
_TAKING_TEXT = ("exec", "apply_patch")
# A patch replaces whole lines, and an `Edit` may name a part of one.
_EDIT = r"""
const file = (await tools.exec_command({cmd, max_output_tokens: 100000})).output;
const at = file.indexOf(old);
if (at < 0) throw new Error("The text to replace is not in the file.");
const before = file.slice(0, at).split("\n").pop();
const after = old.endsWith("\n") ? "" : file.slice(at + old.length).split("\n")[0];
const lines = (sign, part) => (before + part + after).replace(/\n$/, "").replace(/^/gm, sign);
const hunk = ["@@", lines("-", old), lines("+", put)].join("\n");
text(await tools.apply_patch(`*** Begin Patch\n*** Update File: ${path}\n${hunk}\n*** End Patch`));
"""


def is_the_models(item: Mapping[str, Any]) -> bool:
    kind = item.get("type")
    return item.get("role") == "assistant" or kind in ("function_call", "custom_tool_call")


def replies_in(body: Mapping[str, Any]) -> int:
    return sum(own for own, _ in itertools.groupby(body["input"], is_the_models))


def opening_of(body: Mapping[str, Any]) -> list[Any]:
    first = itertools.takewhile(lambda item: not is_the_models(item), body["input"])
    return [body.get("instructions"), *first, body.get("tools")]


def asked_for(body: Mapping[str, Any]) -> dict[str, Any]:
    wanted = (body.get("text") or {}).get("format") or {}
    return dict(wanted.get("schema", {}).get("properties", {}))


def events(step: Step, opening: str, read: int, written: int) -> Iterator[dict[str, Any]]:
    """Yields the events of a reply, each when it is due. `read` and `written` count tokens."""
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    yield {"type": "response.created", "response": response}
    time.sleep(step.stall)
    if step.error or step.stop_reason == "model_context_window_exceeded":
        error = {"code": "context_length_exceeded", "message": "Scripted."}
        if step.error:
            error = {"code": step.error.type, "message": step.error.message}
        yield {"type": "response.failed", "response": response | {"error": error}}
        return
    if step.say or step.writing or not step.calls:
        message = {"type": "message", "role": "assistant", "id": f"msg_{uuid.uuid4().hex}"}
        yield {"type": "response.output_item.added", "item": message | {"content": []}}
        for _ in range(round(step.writing / _SECONDS_A_PIECE)):
            time.sleep(_SECONDS_A_PIECE)
            yield {"type": "response.output_text.delta", "delta": " "}
        content = [{"type": "output_text", "text": step.say or "Done."}]
        yield {"type": "response.output_item.done", "item": message | {"content": content}}
    for call in step.calls:
        for item in _items(call, opening):
            yield {"type": "response.output_item.done", "item": item}
    if reason := _CUT_SHORT.get(step.stop_reason or ""):
        details = {"incomplete_details": {"reason": reason}}
        yield {"type": "response.incomplete", "response": response | details}
        return
    read += step.cache_read_tokens + step.cache_write_tokens
    usage = {
        "input_tokens": read,
        "input_tokens_details": {
            "cached_tokens": step.cache_read_tokens,
            "cache_write_tokens": step.cache_write_tokens,
        },
        "output_tokens": written,
        "total_tokens": read + written,
    }
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def _items(call: Call, opening: str) -> list[dict[str, Any]]:
    given = call.input
    path = str(given.get("file_path", ""))
    match call.tool:
        case "Bash":
            return [_shell(str(given.get("command", "")))]
        case "Read":
            return [_shell(f"cat {shlex.quote(path)}")]
        case "Skill":
            return [_shell(f"cat {shlex.quote(_skill_file(str(given.get('skill')), opening))}")]
        case "Write":
            return [_patch(f"Add File: {path}", _marked("+", given.get("content")))]
        case "Edit" if "\nexec\n" in opening:  # The model is offered that tool.
            names = (
                f"cat {shlex.quote(path)}",
                path,
                given.get("old_string"),
                given.get("new_string"),
            )
            return [_custom("exec", f"const [cmd, path, old, put] = {json.dumps(names)};{_EDIT}")]
        case "Edit":
            old, new = _marked("-", given.get("old_string")), _marked("+", given.get("new_string"))
            return [_patch(f"Update File: {path}", f"@@\n{old}{new}")]
        case "Agent":
            task = {"task_name": f"task_{uuid.uuid4().hex[:8]}", "message": given.get("prompt")}
            if (role := given.get("subagent_type", "general-purpose")) != "general-purpose":
                task["agent_type"] = role
            return [
                _function("spawn_agent", task | {"fork_turns": "none"}, "collaboration"),
                _function("wait_agent", {}, "collaboration"),
            ]
        case tool if tool.startswith("mcp__"):
            server, _, name = re.sub(r"\W", "_", tool).rpartition("__")
            return [_function(name, given, server)]
        case tool if tool in _TAKING_TEXT:
            return [_custom(tool, str(given.get("input", "")))]
        case tool:
            return [_function(tool, given)]


def _skill_file(name: str, opening: str) -> str:
    """Finds a skill's file as a model would, in the list that it was given."""
    listed = re.search(rf"(?m)^- {re.escape(name)}:.*\(file: (.+)\)$", opening)
    path = listed[1] if listed else f".agents/skills/{name}/SKILL.md"
    alias, _, rest = path.partition("/")
    root = re.search(rf"(?m)^- `{re.escape(alias)}` = `(.+)`$", opening)
    return f"{root[1]}/{rest}" if root else path


def _marked(sign: str, text: object) -> str:
    return "".join(f"{sign}{line}\n" for line in str(text or "").splitlines())


def _patch(heading: str, lines: str) -> dict[str, Any]:
    return _custom("apply_patch", f"*** Begin Patch\n*** {heading}\n{lines}*** End Patch")


def _shell(line: str) -> dict[str, Any]:
    # Codex would otherwise move on after ten seconds, with the command still running.
    return _function("exec_command", {"cmd": line, "yield_time_ms": 30_000})


def _custom(name: str, text: str) -> dict[str, Any]:
    return {"type": "custom_tool_call", "call_id": _call_id(), "name": name, "input": text}


def _function(name: str, given: Mapping[str, Any], namespace: str = "") -> dict[str, Any]:
    item = {"type": "function_call", "call_id": _call_id(), "name": name}
    return item | {"arguments": json.dumps(given)} | ({"namespace": namespace} if namespace else {})


def _call_id() -> str:
    return f"call_{uuid.uuid4().hex}"
