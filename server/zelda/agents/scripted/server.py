"""Stands in for the Messages API and the Responses API on loopback, so real agents run offline.

It keeps no state: the number of replies in a request picks the step, so sessions can overlap.
"""

import contextlib
import itertools
import json
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from zelda.agents.scripted import responses
from zelda.agents.scripted.script import ApiError, Script, Step

_ANSWER_TOOL = "StructuredOutput"
_SECONDS_A_PIECE = 0.25
_SUB_AGENT_HEADERS = {"x-claude-code-agent-id", "x-openai-subagent"}


@dataclass(frozen=True)
class ModelRequest:
    path: str
    headers: Mapping[str, str]
    body: dict[str, Any]

    @property
    def is_for_responses(self) -> bool:
        return self.path.endswith("/responses")

    @property
    def role(self) -> str:
        """Names the part of the script that answers."""
        if self.asked_for:
            return "tool_usage" if "pieces" in self.asked_for else "judge"
        return "subagent" if _SUB_AGENT_HEADERS & self.headers.keys() else "agent"

    @property
    def asked_for(self) -> dict[str, Any]:
        """Returns the properties of the structured answer that a judge must give."""
        if self.is_for_responses:
            return responses.asked_for(self.body)
        tools = (tool for tool in self.body.get("tools", []) if tool.get("name") == _ANSWER_TOOL)
        return next((tool["input_schema"]["properties"] for tool in tools), {})

    @property
    def replies(self) -> int:
        if self.is_for_responses:
            return responses.replies_in(self.body)
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def opening(self) -> str:
        """Returns all that the model reads before its first reply."""
        if self.is_for_responses:
            return "\n".join(_strings(responses.opening_of(self.body)))
        first = itertools.takewhile(lambda m: m["role"] != "assistant", self.body["messages"])
        return "\n".join(_strings([self.body.get("system"), *first, self.body.get("tools")]))


Intercept = Callable[[ModelRequest], Step | int | None]
"""Sees each request first, and may answer it with a step or an HTTP status."""


class ScriptedModel:
    def __init__(self, script: Script, intercept: Intercept = lambda request: None) -> None:
        self._script = script
        self._intercept = intercept
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                headers = {name.lower(): value for name, value in self.headers.items()}
                status, content_type, chunks = answer(ModelRequest(self.path, headers, body))
                with contextlib.suppress(ConnectionError):  # A cancelled session has hung up.
                    self.send_response(status)
                    self.send_header("content-type", content_type)
                    self.end_headers()
                    for chunk in chunks:
                        self.wfile.write(chunk.encode())

            def log_message(self, format: str, *args: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket.listen(128)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request: ModelRequest) -> tuple[int, str, Iterable[str]]:
        step = self._intercept(request)
        if isinstance(step, int):
            return _refusal(ApiError(status=step, message=f"Scripted status {step}"))
        if "count_tokens" in request.path:
            return 200, "application/json", [json.dumps({"input_tokens": _tokens(request.body)})]
        step = step or self._step(request)
        if step is None:
            missing = f"The script has no step {request.replies + 1} under `{request.role}`"
            remedy = "End it with a step that uses no tool"
            return _refusal(ApiError(status=400, message=f"{missing}. {remedy}"))
        time.sleep(step.delay)
        if step.error and step.error.status != 200:
            return _refusal(step.error)
        events = (_responses_events if request.is_for_responses else _events)(request, step)
        chunks = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return 200, "text/event-stream", chunks

    def _step(self, request: ModelRequest) -> Step | None:
        part = self._script.part(request.role, request.opening)
        if request.role == "tool_usage":
            ids = request.asked_for["pieces"]["items"]["properties"]["id"]["enum"]
            verdicts = [
                {"id": id, "verdict": part.get(id, "not_applicable"), "reason": "Scripted."}
                for id in ids
            ]
            return Step(tool=_ANSWER_TOOL, input={"pieces": verdicts})
        if request.role != "judge":
            return part[request.replies] if request.replies < len(part) else None
        rulings = [{"number": n, **ruling.as_json()} for n, ruling in enumerate(part, start=1)]
        return Step(tool=_ANSWER_TOOL, input={"criteria": rulings})


def _refusal(error: ApiError) -> tuple[int, str, Iterable[str]]:
    return error.status, "application/json", [json.dumps(_error_body(error))]


def _error_body(error: ApiError) -> dict[str, Any]:
    return {"type": "error", "error": {"type": error.type, "message": error.message}}


def _responses_events(request: ModelRequest, step: Step) -> Iterator[dict[str, Any]]:
    if step.tool == _ANSWER_TOOL:  # There, a structured answer is the text of the reply.
        step = Step(say=json.dumps(step.input))
    written = _tokens([step.say, [call.input for call in step.calls]])
    return responses.events(step, request.opening, _tokens(request.body["input"][-1]), written)


def _events(request: ModelRequest, step: Step) -> Iterator[dict[str, Any]]:
    """Yields the events of a reply, each when it is due."""
    usage = {
        "input_tokens": _tokens(request.body["messages"][-1]),
        "output_tokens": 1,
        "cache_read_input_tokens": step.cache_read_tokens,
        "cache_creation_input_tokens": step.cache_write_tokens,
    }
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    yield {
        "type": "message_start",
        "message": {**message, "model": request.body["model"], "content": [], "usage": usage},
    }
    time.sleep(step.stall)
    if step.error:
        yield _error_body(step.error)
        return
    for index, (block, delta) in enumerate(_blocks(step)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        if block["type"] == "text":
            for _ in range(round(step.writing / _SECONDS_A_PIECE)):
                time.sleep(_SECONDS_A_PIECE)
                yield {"type": "content_block_delta", "index": index, "delta": _text(" ")}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": step.stop_reason or ("tool_use" if step.calls else "end_turn")},
        "usage": {"output_tokens": _tokens([step.say, [call.input for call in step.calls]])},
    }
    yield {"type": "message_stop"}


def _blocks(step: Step) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Yields each block of a reply as it starts, with the delta that fills it."""
    if step.say or step.writing or not step.calls:
        yield {"type": "text", "text": ""}, _text(step.say or "Done.")
    for call in step.calls:
        id = f"toolu_{uuid.uuid4().hex}"
        use = {"type": "tool_use", "id": id, "name": call.tool, "input": {}}
        yield use, {"type": "input_json_delta", "partial_json": json.dumps(call.input)}


def _text(text: str) -> dict[str, Any]:
    return {"type": "text_delta", "text": text}


def _tokens(value: object) -> int:
    """Counts roughly, with a cap so that no step can set off Claude Code's compaction."""
    return min(1 + sum(map(len, _strings(value))) // 4, 2000)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
