"""Turns the app server's notifications into a transcript, which is whole at any moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from zelda.agents.codex import tools
from zelda.agents.credentials import Credentials
from zelda.agents.hook_tally import HookTally
from zelda.agents.prices import Tokens, request_price
from zelda.agents.protocol import Notify
from zelda.records.files import FORMAT_VERSION
from zelda.records.transcript import (
    LIMITS,
    Ending,
    Loaded,
    Message,
    Metadata,
    ToolCall,
    Transcript,
)


@dataclass
class _Reply:
    thread: str
    texts: list[str] = field(default_factory=list)
    calls: dict[str, ToolCall] = field(default_factory=dict)
    """These are what Codex did for it. One script of the model's can do many things."""
    asked: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    """These are the model's own calls that still lack their output."""
    wants_more: bool = False
    is_whole: bool = False


class Recorder:
    def __init__(self, credentials: Credentials, notify: Notify) -> None:
        self.notify = notify
        self.redact = credentials.redact
        self.ending: Ending = "interrupted"
        self.root = ""
        """This is the workspace as the session sees it, which paths are shown without."""
        self.seconds = 0.0
        self.thread = ""
        """This is the main agent's thread."""
        self.skills: list[str] = []
        self.servers: dict[str, str] = {}
        """Each server that has done starting is here, with the cause if it failed."""
        self.cost_usd = 0.0
        self.unpriced: str | None = None
        """This model answered, and its price is unknown."""
        self._version: str | None = None
        self._instructions: list[str] = []
        self._replies: list[_Reply] = []
        self._latest: dict[str, _Reply] = {}
        self._models: dict[str, str] = {}
        self._parents: dict[str, str] = {}
        self._holders: dict[str, _Reply] = {}
        self._tokens: list[Tokens] = []
        self._hook_failures = HookTally()
        self._news = False

    @property
    def answered(self) -> bool:
        return bool(self._replies)

    @property
    def turns(self) -> int:
        return sum(reply.thread == self.thread and reply.is_whole for reply in self._replies)

    @property
    def awaits_model(self) -> bool:
        reply = self._latest.get(self.thread)
        return not (reply and reply.is_whole and reply.asked)

    @property
    def is_between_turns(self) -> bool:
        """Says whether the main agent has the results of its calls, and will ask again."""
        reply = self._latest.get(self.thread)
        return bool(reply and reply.is_whole and reply.wants_more and not reply.asked)

    def has_news(self) -> bool:
        """Says whether a reply or a call has ended since this was last asked."""
        news, self._news = self._news, False
        return news

    def note_start(self, started: Mapping[str, Any]) -> None:
        self.thread, self._version = started["thread"]["id"], started["thread"]["cliVersion"]
        self._models[self.thread] = started["model"]
        self._instructions = [
            self._shorten(path).replace("\\", "/") for path in started["instructionSources"]
        ]

    def record(self, method: str, params: Mapping[str, Any]) -> None:
        thread = params.get("threadId") or self.thread
        match method:
            case "item/started" | "item/completed":
                self._note_item(thread, params["item"], is_over=method == "item/completed")
            case "rawResponseItem/completed":
                self._note_raw_item(thread, params["item"])
            case "rawResponse/completed":
                self._open_reply(thread).is_whole = self._news = True
                self._note_usage(thread, params["usage"])
            case "model/rerouted":
                self._models[thread] = params["toModel"]
            case "mcpServer/startupStatus/updated" if params["status"] != "starting":
                cause = "" if params["status"] == "ready" else params["error"] or params["status"]
                self.servers.setdefault(params["name"], cause)
            case "hook/completed" if params["run"]["status"] == "failed":
                event, said = params["run"]["eventName"], params["run"]["entries"]
                cause = self._shorten(self.redact("; ".join(one["text"] for one in said)))
                self._hook_failures.add(event[0].upper() + event[1:], cause)

    def last_text(self) -> str:
        reply = self._latest.get(self.thread)
        return reply.texts[-1] if reply and reply.texts else ""

    def transcript(self) -> Transcript:
        return Transcript(
            format_version=FORMAT_VERSION,
            agent="codex",
            messages=[
                Message(
                    content="\n".join(reply.texts),
                    tool_calls=list(reply.calls.values()),
                    parent_tool_use_id=self._parent_of(reply.thread),
                )
                for reply in self._replies
                if reply.texts or reply.calls
            ],
            metadata=Metadata(
                cost_usd=self.cost_usd,
                cost_unknown=bool(self.unpriced),
                input_tokens=sum(one.fresh_input for one in self._tokens),
                output_tokens=sum(one.output for one in self._tokens),
                cached_tokens=sum(one.cache_read + one.cache_write for one in self._tokens),
                turn_count=self.turns,
                duration_ms=round(self.seconds * 1000),
                error_count=int(self.ending in LIMITS),
            ),
            ending=self.ending,
            models=sorted({self._model_of(reply.thread) for reply in self._replies}),
            claude_code_version=self._version,
            loaded=Loaded(
                instructions=sorted(self._instructions),
                skills=self.skills,
                mcp_servers=[name for name, cause in self.servers.items() if not cause],
            ),
            hook_failures=self._hook_failures.most_frequent(),
        )

    def _parent_of(self, thread: str) -> str | None:
        return None if thread == self.thread else self._parents.get(thread, thread)

    def _model_of(self, thread: str) -> str:
        return self._models.get(thread) or self._models[self.thread]

    def _open_reply(self, thread: str) -> _Reply:
        if thread not in self._latest or self._latest[thread].is_whole:
            self._replies.append(_Reply(thread))
            self._latest[thread] = self._replies[-1]
        return self._latest[thread]

    def _note_item(self, thread: str, item: Mapping[str, Any], *, is_over: bool) -> None:
        if item["type"] == "agentMessage" and is_over and item["text"]:
            self._open_reply(thread).texts.append(text := self.redact(item["text"]))
            self.notify("agent_said", text)
        spawned = item.get("receiverThreadIds") or [item.get("agentThreadId")]
        for child in filter(None, spawned):
            self._parents.setdefault(child, item["id"])
            self._models.setdefault(child, item.get("model") or "")
        if call := tools.call_of_item(item, is_over=is_over):
            reply = self._latest.get(thread) or self._open_reply(thread)
            self._keep(self._holders.setdefault(item["id"], reply), item["id"], call)

    def _note_raw_item(self, thread: str, item: Mapping[str, Any]) -> None:
        if item["type"] in tools.RAW_CALLS:
            reply = self._open_reply(thread)
            reply.asked[item["call_id"]], reply.wants_more = item, True
        elif item["type"] in tools.RAW_OUTPUTS and thread in self._latest:
            reply, self._news = self._latest[thread], True
            if asked := reply.asked.pop(item["call_id"], None):
                for id, call in tools.unreported_calls(asked, item, reply.calls).items():
                    self._keep(reply, id, call)

    def _keep(self, reply: _Reply, id: str, call: ToolCall) -> None:
        call = ToolCall.model_validate(self.redact(call.as_json()))
        if id not in reply.calls:
            self.notify("tool_used", self._shorten(tools.describe_call(call)))
        reply.calls[id] = call

    def _note_usage(self, thread: str, usage: Mapping[str, int] | None) -> None:
        model = self._model_of(thread)
        if not usage:  # A gateway may leave it out.
            self.unpriced = model
            return
        read, written = usage["cachedInputTokens"], usage.get("cacheWriteInputTokens", 0)
        fresh = max(usage["inputTokens"] - read - written, 0)
        self._tokens.append(tokens := Tokens(fresh, usage["outputTokens"], read, written))
        if (price := request_price(model, tokens)) is None:
            self.unpriced = model
        else:
            self.cost_usd += price

    def _shorten(self, text: str) -> str:
        return text.replace(f"{self.root}/", "").replace(f"{self.root}\\", "")
