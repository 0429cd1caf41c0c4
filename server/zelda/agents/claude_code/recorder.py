"""Turns the SDK's messages into a transcript, which is whole at any moment."""

from typing import Any

import claude_agent_sdk as sdk

from zelda.agents.claude_code.endings import LastWord
from zelda.agents.claude_code.hook_failures import cause_of_failure
from zelda.agents.claude_code.tools import describe_call
from zelda.agents.credentials import Credentials
from zelda.agents.hook_tally import HookTally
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


class Recorder:
    def __init__(self, credentials: Credentials, notify: Notify) -> None:
        self.notify = notify
        self.redact = credentials.redact
        self.result: sdk.ResultMessage | None = None
        self.ending: Ending = "interrupted"
        self.root = ""
        """This is the workspace as the session sees it, which paths are shown without."""
        self.seconds = 0.0
        """This is the agent's own time, as the connection has measured it."""
        self.awaits_stream = False
        """This says whether the main agent has asked the model, and lacks the end of the reply."""
        self._streamed = False
        self._error_kind: str | None = None
        self._open_calls: dict[str, str | None] = {}
        """Each call without a result is here, with the call that started its sub-agent."""
        self._sub_agents: set[str] = set()
        self._replies: dict[str, list[sdk.AssistantMessage]] = {}
        self._tool_results: dict[str, sdk.ToolResultBlock] = {}
        self._instructions: list[str] = []
        self._hook_failures = HookTally()
        self._init: dict[str, Any] = {}

    @property
    def answered(self) -> bool:
        return bool(self._replies) or self._streamed

    @property
    def awaits_model(self) -> bool:
        """Says whether the agent or a sub-agent waits for the model, rather than for a tool."""
        running = self._sub_agents & self._open_calls.keys()
        return self.awaits_stream or bool(running - set(self._open_calls.values()))

    @property
    def heard_of_instructions(self) -> bool:
        return bool(self._instructions)

    def record(self, message: sdk.Message) -> None:
        self._follow(message)
        match message:
            case sdk.AssistantMessage(error=None) if message.model != "<synthetic>":
                # Each block of a reply arrives as a message of its own.
                reply = message.message_id or str(len(self._replies))
                self._replies.setdefault(reply, []).append(message)
                self._announce(self._message([message]))
            case sdk.AssistantMessage(parent_tool_use_id=None):
                self._error_kind = message.error
            case sdk.UserMessage(content=list(blocks)):
                self._tool_results |= {
                    block.tool_use_id: block
                    for block in blocks
                    if isinstance(block, sdk.ToolResultBlock)
                }
            case sdk.SystemMessage(subtype="init"):
                self._init = message.data
            case sdk.ResultMessage():
                self.result = message

    def last_word(self) -> LastWord | None:
        if not (result := self.result):
            return None
        return LastWord(
            text=self.redact(result.result or "; ".join(result.errors or [result.subtype])),
            is_error=result.is_error,
            subtype=result.subtype,
            terminal_reason=result.terminal_reason,
            stop_reason=result.stop_reason,
            status=result.api_error_status,
            error_kind=self._error_kind,
            answered=self.answered or bool(result.model_usage),
        )

    def text_of(self, message: sdk.AssistantMessage) -> str:
        return self._message([message]).content

    def note_instructions(self, path: str) -> None:
        self._instructions.append(self._shorten(path).replace("\\", "/"))

    def note_hook(self, response: dict[str, Any]) -> None:
        if cause := cause_of_failure(response):
            self._hook_failures.add(response["hook_name"], self._shorten(self.redact(cause)))

    def transcript(self) -> Transcript:
        return Transcript(
            format_version=FORMAT_VERSION,
            messages=[self._message(parts) for parts in self._replies.values()],
            metadata=self._metadata(),
            ending=self.ending,
            models=sorted({parts[0].model for parts in self._replies.values()}),
            claude_code_version=self._init.get("claude_code_version"),
            loaded=Loaded(
                instructions=sorted(set(self._instructions)),
                skills=self._init.get("skills", []),
                agents=self._init.get("agents", []),
                commands=self._init.get("slash_commands", []),
                mcp_servers=[server["name"] for server in self._init.get("mcp_servers", [])],
                plugins=[
                    plugin["source"]
                    for plugin in self._init.get("plugins", [])
                    if not plugin.get("source", "@builtin").endswith("@builtin")
                ],
            ),
            hook_failures=self._hook_failures.most_frequent(),
        )

    def _follow(self, message: sdk.Message) -> None:
        """Keeps track of what the session is waiting for."""
        match message:
            case sdk.SystemMessage(subtype="status", data=data):
                self.awaits_stream = data.get("status") in ("requesting", "compacting")
            case sdk.StreamEvent(event=event, parent_tool_use_id=None):
                self.awaits_stream = event["type"] != "message_stop"
                self._streamed |= event["type"] == "content_block_delta"
            case sdk.AssistantMessage(content=blocks, parent_tool_use_id=parent):
                if not parent:  # If the reply is a stream, its next event says that it goes on.
                    self.awaits_stream = False
                calls = (block.id for block in blocks if isinstance(block, sdk.ToolUseBlock))
                self._open_calls |= dict.fromkeys(calls, parent)
            case sdk.UserMessage(content=content, parent_tool_use_id=parent):
                if parent:
                    self._sub_agents.add(parent)
                for block in content:
                    if isinstance(block, sdk.ToolResultBlock):
                        self._open_calls.pop(block.tool_use_id, None)
            case sdk.ResultMessage():
                self.awaits_stream = False
                self._open_calls.clear()

    def _announce(self, message: Message) -> None:
        if message.content:
            self.notify("agent_said", message.content)
        for call in message.tool_calls:
            self.notify("tool_used", self._shorten(describe_call(call)))

    def _shorten(self, text: str) -> str:
        return text.replace(f"{self.root}/", "").replace(f"{self.root}\\", "")

    def _message(self, parts: list[sdk.AssistantMessage]) -> Message:
        blocks = [block for part in parts for block in part.content]
        texts = [block.text for block in blocks if isinstance(block, sdk.TextBlock)]
        return Message(
            content=self.redact("\n".join(texts)),
            tool_calls=[self._call(b) for b in blocks if isinstance(b, sdk.ToolUseBlock)],
            parent_tool_use_id=parts[0].parent_tool_use_id,
        )

    def _call(self, use: sdk.ToolUseBlock) -> ToolCall:
        call = ToolCall(tool_name=use.name, input=self.redact(use.input), id=use.id)
        if not (result := self._tool_results.get(use.id)):
            return call
        text = result.content or ""
        if isinstance(text, list):
            text = "\n".join(part.get("text", f"[{part.get('type')}]") for part in text)
        return call.answered(self.redact(text), is_error=bool(result.is_error))

    def _metadata(self) -> Metadata:
        errors = int(self.ending in LIMITS)
        # Claude Code's own count is of tool results, so parallel calls would inflate it.
        turns = sum(not parts[0].parent_tool_use_id for parts in self._replies.values())
        duration_ms = round(self.seconds * 1000)
        if not self.result:  # It was killed before its totals came. The replies give a lower bound.
            usages = [parts[-1].usage or {} for parts in self._replies.values()]
            return Metadata(
                input_tokens=sum(usage.get("input_tokens", 0) for usage in usages),
                output_tokens=sum(usage.get("output_tokens", 0) for usage in usages),
                cached_tokens=sum(
                    usage.get(f"cache_{kind}_input_tokens") or 0
                    for usage in usages
                    for kind in ("read", "creation")
                ),
                turn_count=turns,
                duration_ms=duration_ms,
                error_count=errors,
            )
        models = (self.result.model_usage or {}).values()  # `usage` would leave out sub-agents.
        return Metadata(
            cost_usd=self.result.total_cost_usd or 0,
            input_tokens=sum(model["inputTokens"] for model in models),
            output_tokens=sum(model["outputTokens"] for model in models),
            cached_tokens=sum(
                model["cacheReadInputTokens"] + model["cacheCreationInputTokens"]
                for model in models
            ),
            turn_count=turns,
            duration_ms=duration_ms,
            error_count=errors,
        )
