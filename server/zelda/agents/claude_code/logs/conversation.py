"""Turns the lines of a session's logs into its prompts and its actions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from zelda.agents.claude_code.logs.lines import Block, Line, Message, lines_of
from zelda.agents.claude_code.tools import action_of
from zelda.agents.logs import PastSession
from zelda.records.actions import Action

_LONGEST_RESULT = 4000
_ONLY_READ = ("Explore", "Plan", "claude-code-guide")
_COMMAND = re.compile(r"<command-(name|args)>(.*?)</command-\1>", re.DOTALL)
_NOT_TYPED = re.compile(
    r"\s*(<(local-command|bash-|task-notif|system-remi|ide_)|\[Request interrupted|Operation stopp)"
)
_COMMIT = re.compile(r"^Recent commits:\n([0-9a-f]{7,64}) ", re.MULTILINE)


@dataclass(slots=True)
class _Call:
    block: Block
    timestamp: str
    folder: str
    by_sub_agent: bool


def read_session(files: Sequence[str]) -> PastSession:
    reader, unreadable = _Reader(), set[int]()
    for file in files:
        for line in lines_of(file, unreadable):
            reader.add(line, file)
    reader.session.unreadable = len(unreadable)
    return reader.finish()


class _Reader:
    def __init__(self) -> None:
        self.session = PastSession()
        self._seen: set[str] = set()
        self._calls: dict[str, _Call] = {}
        self._results: dict[str, tuple[str, bool]] = {}
        self._typed: dict[tuple[str, str], None] = {}
        self._said: Action | None = None
        self._logged: set[str] = set()
        """These are the prompts, or the ids, of the calls whose sub-agents left a log."""

    def add(self, line: Line, file: str) -> None:
        if line.uuid in self._seen:
            return
        session = self.session
        if line.uuid:
            self._seen.add(line.uuid)
        if line.session_id != session.id or not line.parent_uuid:
            session.marks.update(line.marks)
        if line.type in ("user", "assistant"):
            if not line.is_sidechain and line.timestamp >= session.ended:
                session.id, session.file, session.ended = line.session_id, file, line.timestamp
                if not session.started:
                    session.started, session.folder = line.timestamp, line.cwd
                    session.branch = line.git_branch or ""
            self._message(line, line.cwd, line.is_sidechain)
        elif isinstance(inner := getattr(line.data, "message", None), Line):
            self._logged.add(line.parent_call or "")
            self._message(inner, line.cwd, by_sub_agent=True)
        elif line.attachment and not (session.commit or self._calls):
            status = getattr(line.attachment.context, "git_status", None) or ""
            session.commit = found[1] if (found := _COMMIT.search(status)) else ""

    def _message(self, line: Line, folder: str, by_sub_agent: bool) -> None:
        if not isinstance(line.message, Message) or line.is_api_error_message:
            return
        content, texts = line.message.content, []
        for block in [Block("text", content)] if isinstance(content, str) else content:
            if block.type == "tool_use":
                self._calls.setdefault(block.id, _Call(block, line.timestamp, folder, by_sub_agent))
            elif block.type == "tool_result":
                self._results[block.tool_use_id] = (_result_of(block), bool(block.is_error))
            elif block.text and not _NOT_TYPED.match(block.text):
                texts.append(block.text)
        if not texts or line.is_meta or line.is_compact_summary:
            return
        text = "\n".join(texts)
        if by_sub_agent:
            self._logged.update(texts if line.type == "user" else ())
        elif line.type == "user":
            self._typed[line.timestamp, text] = None
        elif not self._said or line.timestamp >= self._said.timestamp:
            self._said = Action("said", text, timestamp=line.timestamp)

    def finish(self) -> PastSession:
        session = self.session
        actions = [self._action(id, call) for id, call in self._calls.items()]
        actions += [self._said] if self._said else []
        if not (actions and session.id):  # The agent never answered, so there is nothing to judge.
            return PastSession(marks=session.marks, unreadable=session.unreadable)
        commands = []
        for timestamp, text in sorted(self._typed):
            parts = dict(_COMMAND.findall(text)) if text.startswith("<command-") else {}
            if name := parts.get("name", "").lstrip("/"):
                commands.append(Action("used", name, helper="skill", timestamp=timestamp))
            # Claude Code's own commands, such as /clear, start with their name and ask nothing.
            if not text.startswith("<command-name>"):
                session.prompts.append(f"/{name} {parts.get('args', '')}".strip() if name else text)
        session.actions = sorted([*commands, *actions], key=lambda action: action.timestamp)
        return session

    def _action(self, id: str, call: _Call) -> Action:
        given = call.block.input if isinstance(call.block.input, dict) else {}
        result, is_error = self._results.get(id, (None, False))
        action = action_of(
            call.block.name,
            given,
            result,
            is_error=is_error,
            by_sub_agent=call.by_sub_agent,
            folder=call.folder or None,
            timestamp=call.timestamp,
        )
        may_act = action.helper == "agent" and not is_error and action.subject not in _ONLY_READ
        if may_act and self._logged.isdisjoint((id, str(given.get("prompt")))):
            self.session.gaps.append(call.timestamp)
        return action


def _result_of(block: Block) -> str:
    """Keeps only the start, which tells how the call ended."""
    if isinstance(block.content, list):
        return block.content[0].text[:_LONGEST_RESULT] if block.content else ""
    return block.content[:_LONGEST_RESULT] if isinstance(block.content, str) else ""
