"""A stand-in for the Messages API on loopback, against which the real Claude Code runs offline.

It keeps no state: the number of replies in a request picks the step, so sessions can overlap.
"""

import contextlib
import itertools
import json
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from zelda.agent.script import Script, Step

_ANSWER_TOOL = "StructuredOutput"


@dataclass(frozen=True)
class Request:
    path: str
    headers: Mapping[str, str]
    body: dict[str, Any]

    @property
    def role(self) -> str:
        """The part of the script that answers."""
        if self.asked_for:
            return "tool_usage" if "pieces" in self.asked_for else "judge"
        return "subagent" if "x-claude-code-agent-id" in self.headers else "agent"

    @property
    def asked_for(self) -> dict[str, Any]:
        """The properties of the structured answer that a judge must give."""
        tools = (tool for tool in self.body.get("tools", []) if tool.get("name") == _ANSWER_TOOL)
        return next((tool["input_schema"]["properties"] for tool in tools), {})

    @property
    def replies(self) -> int:
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def opening(self) -> str:
        """All that the model reads before its first reply."""
        first = itertools.takewhile(lambda m: m["role"] != "assistant", self.body["messages"])
        return "\n".join(_strings([self.body.get("system"), *first, self.body.get("tools")]))


Intercept = Callable[[Request], Step | int | None]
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
                status, content_type, text = answer(Request(self.path, headers, body))
                with contextlib.suppress(ConnectionError):  # A cancelled session has hung up.
                    self.send_response(status)
                    self.send_header("content-type", content_type)
                    self.send_header("content-length", str(len(text)))
                    self.end_headers()
                    self.wfile.write(text.encode())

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

    def _answer(self, request: Request) -> tuple[int, str, str]:
        step = self._intercept(request)
        if isinstance(step, int):
            return _refusal(step, f"Scripted status {step}")
        if "count_tokens" in request.path:
            return 200, "application/json", json.dumps({"input_tokens": _tokens(request.body)})
        step = step or self._step(request)
        if step is None:
            missing = f"The script has no step {request.replies + 1} under `{request.role}`"
            return _refusal(400, f"{missing}. End it with a step that uses no tool")
        time.sleep(step.delay)
        events = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(request, step))
        return 200, "text/event-stream", "".join(events)

    def _step(self, request: Request) -> Step | None:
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


def _refusal(status: int, message: str) -> tuple[int, str, str]:
    error = {"type": "error", "error": {"type": "api_error", "message": message}}
    return status, "application/json", json.dumps(error)


def _events(request: Request, step: Step) -> Iterator[dict[str, Any]]:
    usage = {"input_tokens": _tokens(request.body["messages"][-1]), "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    yield {
        "type": "message_start",
        "message": {**message, "model": request.body["model"], "content": [], "usage": usage},
    }
    blocks: list[tuple[dict[str, Any], dict[str, Any]]] = []
    if step.say or not step.tool:
        blocks.append(
            ({"type": "text", "text": ""}, {"type": "text_delta", "text": step.say or "Done."})
        )
    if step.tool:
        use = {
            "type": "tool_use",
            "id": f"toolu_{uuid.uuid4().hex}",
            "name": step.tool,
            "input": {},
        }
        blocks.append((use, {"type": "input_json_delta", "partial_json": json.dumps(step.input)}))
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if step.tool else "end_turn"},
        "usage": {"output_tokens": _tokens([step.say, step.input])},
    }
    yield {"type": "message_stop"}


def _tokens(value: object) -> int:
    """A rough count, capped so that no step can set off Claude Code's compaction."""
    return min(1 + sum(map(len, _strings(value))) // 4, 2000)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
