"""Reads the logs that Codex keeps of a user's sessions: a file for each thread, a JSON line a step.

Newer releases log what Codex did, as items. Older ones log only the model's own calls.
"""

import contextlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from zelda.agents.codex import sign_in, tools
from zelda.agents.codex.program import CodexProgram
from zelda.agents.codex.usage import calls_of
from zelda.agents.credentials import Credentials
from zelda.agents.logs import LogHead, PastSession
from zelda.process import Command
from zelda.records.actions import Action
from zelda.records.transcript import ToolCall

_SHELLS = ("shell", "shell_command", "local_shell", tools.SHELL)
_EXIT_CODE = re.compile(r'(?m)(?:^Exit code:|^Process exited with code|"exit_code":) ?(-?\d+)')
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class CodexLogs:
    calls_of = staticmethod(calls_of)

    def folder(self, environ: Mapping[str, str]) -> Path:
        home = Path(environ.get("HOME") or Path.home())
        return Path(environ.get("CODEX_HOME") or home / ".codex") / "sessions"

    def files(self, folder: Path, begun_in: Sequence[Path] | None = None) -> Iterable[str]:
        """Codex files its logs by date, so their places tell nothing of the project."""
        archive = [folder.with_name("archived_sessions")] if begun_in is not None else []
        return [str(file) for top in (folder, *archive) for file in top.rglob("*.jsonl")]

    def head(self, file: str) -> LogHead:
        with contextlib.suppress(OSError, *_DAMAGE), Path(file).open("rb") as lines:
            line = json.loads(lines.readline())
            meta = line["payload"]
            if line["type"] == "session_meta":
                return LogHead(_marks(meta), str(meta["cwd"]), str(line["timestamp"]))
        return LogHead()

    def read(self, files: Sequence[str]) -> PastSession:
        reading = _Reading()
        for file in files:
            reading.add(file)
        return reading.finished()

    def resume_command(self, session: str) -> list[str]:
        return ["codex", "resume", session]

    def demo_command(self, prompt: str, cwd: Path, home: Path, scripted: Credentials) -> Command:
        provider = f'name="zelda",base_url="{scripted.agent.url}",env_key="{sign_in.KEY_VARIABLE}"'
        settings = ["model_provider=zelda", f"model_providers.zelda={{{provider}}}"]
        settings += ["analytics.enabled=false", "features.plugins=false", "features.apps=false"]
        argv = [str(CodexProgram().on_host()), "exec", "--sandbox", "danger-full-access"]
        argv += [word for setting in settings for word in ("-c", setting)]
        env = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home)}
        return Command([*argv, prompt], cwd, env | dict(scripted.agent.variables))


@dataclass
class _Done:
    call: ToolCall
    timestamp: str
    by_sub_agent: bool


class _Reading:
    """Takes each call once by its id, since a thread that was forked repeats its parent's."""

    def __init__(self) -> None:
        self._session = PastSession()
        self._done: dict[str, _Done] = {}
        self._asked: dict[str, tuple[Mapping[str, Any], str, int]] = {}
        self._last_words: Action | None = None
        self._threads: set[str] = set()
        self._spawned: dict[str, str] = {}
        self._by_sub_agent = self._has_items = False

    def add(self, file: str) -> None:
        try:
            with Path(file).open("rb") as lines:
                for number, text in enumerate(filter(bytes.strip, lines)):
                    try:
                        line = json.loads(text)
                        if number == 0:
                            self._begin(file, line["payload"])
                        self._take(line["type"], line["payload"], str(line["timestamp"]))
                    except _DAMAGE:
                        self._session.unreadable += 1
                        if number == 0:  # It is no log of Codex's.
                            return
        except OSError:
            self._session.unreadable += 1

    def finished(self) -> PastSession:
        session = self._session
        for id, (asked, when, _) in self._asked.items():
            if id not in self._done:
                self._done[id] = _Done(_as_shell(tools.call_asked(asked)), when, False)
        for one in sorted(self._done.values(), key=lambda one: one.timestamp):
            for action in tools.actions_of(one.call, by_sub_agent=one.by_sub_agent):
                session.actions.append(replace(action, call=None, timestamp=one.timestamp))
        session.actions += [self._last_words] if self._last_words else []
        session.gaps += [when for id, when in self._spawned.items() if id not in self._threads]
        return session

    def _begin(self, file: str, meta: Mapping[str, Any]) -> None:
        session, git = self._session, meta.get("git") or {}
        self._threads.add(meta["id"])
        self._by_sub_agent, self._has_items = bool(_parent_of(meta)), False
        session.marks.update(_marks(meta))
        if not session.id:
            session.id, session.file, session.folder = str(meta["id"]), file, str(meta["cwd"])
            session.branch, session.commit = git.get("branch") or "", git.get("commit_hash") or ""

    def _take(self, kind: str, payload: Mapping[str, Any], when: str) -> None:
        session = self._session
        session.started, session.ended = session.started or when, max(session.ended, when)
        match kind, payload.get("type"):
            case "event_msg", "item_completed":
                self._take_item(payload["item"], when)
            case "event_msg", "user_message":
                self._take_prompt(payload["message"])
            case "response_item", "message" if payload["role"] == "assistant":
                if not self._by_sub_agent:
                    said = tools.text_of(payload["content"])
                    self._last_words = Action("said", said, timestamp=when)
            case "response_item", call if call in tools.RAW_CALLS:
                tools.call_asked(payload)  # A damaged one raises here, and is counted.
                self._asked[payload["call_id"]] = payload, when, len(self._done)
            case "response_item", output if output in tools.RAW_OUTPUTS:
                self._take_output(payload)

    def _take_prompt(self, text: str) -> None:
        if not self._by_sub_agent and text not in self._session.prompts:
            self._session.prompts.append(text)

    def _take_item(self, item: Mapping[str, Any], when: str) -> None:
        self._has_items |= item["type"] in ("UserMessage", "AgentMessage", "CommandExecution")
        if item["type"] == "UserMessage":
            self._take_prompt(tools.text_of(item["content"]))
        elif item["type"] == "SubAgentActivity":
            self._spawned.setdefault(item["agent_thread_id"], when)
        for reported in _as_reported(item):
            if call := tools.call_of_item(reported, is_over=True):
                self._done.setdefault(item["id"], _Done(call, when, self._by_sub_agent))

    def _take_output(self, output: Mapping[str, Any]) -> None:
        if output["call_id"] not in self._asked or output["call_id"] in self._done:
            return
        asked, when, before = self._asked.pop(output["call_id"])
        if asked["name"] == "exec" and not self._has_items:
            self._session.gaps.append(when)  # The log does not say what the script did.
        since = {id: self._done[id].call for id in list(self._done)[before:]}
        for id, call in tools.unreported_calls(asked, output, since).items():
            self._done[id] = _Done(_as_shell(call), when, self._by_sub_agent)


def _parent_of(meta: Mapping[str, Any]) -> str | None:
    source = meta.get("source")
    child = source.get("subagent") if isinstance(source, dict) else None
    spawn = child.get("thread_spawn", {}) if isinstance(child, dict) else {}
    parent: str | None = meta.get("parent_thread_id") or spawn.get("parent_thread_id")
    return parent


def _marks(meta: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(map(str, filter(None, [meta["id"], _parent_of(meta), meta.get("forked_from_id")])))


def _as_reported(item: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Respells an item of a log as the app server spells it."""
    same = {**item, "type": item["type"][0].lower() + item["type"][1:]}
    if item["type"] == "CommandExecution":
        cwd = unquote(item["cwd"][7:]) if item["cwd"].startswith("file://") else item["cwd"]
        output, code = item.get("aggregated_output"), item.get("exit_code")
        yield same | {"cwd": cwd, "aggregatedOutput": output, "exitCode": code}
    elif item["type"] == "FileChange":
        changes = [
            {"path": path, "kind": one, "diff": one.get("unified_diff") or one.get("content", "")}
            for path, one in item["changes"].items()
        ]
        yield same | {"changes": changes}
    elif item["type"] == "McpToolCall":
        yield {"arguments": None, "result": None, "error": None} | same


def _as_shell(call: ToolCall) -> ToolCall:
    """Gives the shell tools of all releases one form, with the exit code that their output has."""
    if call.tool_name not in _SHELLS:
        return call
    given, result = call.arguments, call.result
    line = given.get("cmd") or given.get("command") or ""
    line = tools.unwrapped([*map(str, line)]) if isinstance(line, list) else line
    code = int(found[1]) if (found := _EXIT_CODE.search(result or "")) else 0
    return ToolCall(
        tool_name=tools.SHELL,
        input={"cmd": line, "workdir": given.get("workdir")},
        result=f"Exit code {code}\n{result}" if code else result,
        is_error=bool(code) or call.is_error,
    )
