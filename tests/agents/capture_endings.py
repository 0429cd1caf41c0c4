"""Records how the real Claude Code reports each ending. Run it when its version moves:

python -m tests.agents.capture_endings
"""

import asyncio
import dataclasses
import json
import os
import tempfile
from pathlib import Path

import claude_agent_sdk as sdk

from tests.machine import DONE, KEY, bash
from zelda.agents.scripted.script import Script
from zelda.agents.scripted.server import ScriptedModel

CAPTURES = Path(__file__).with_name("endings.json")


def error(status, type, message="Scripted."):
    return {"error": {"status": status, "type": type, "message": message}}


def invalid(message):
    return error(400, "invalid_request_error", message)


CREDIT = invalid("Your credit balance is too low to access the Anthropic API.")
TOO_LONG = invalid("prompt is too long: 250000 tokens > 200000 maximum")
FORBIDDEN = error(403, "permission_error", "Blocked by the gateway's policy")
STOPS = ("stop_sequence", "pause_turn", "max_tokens", "refusal", "model_context_window_exceeded")
STEPS = {
    "end_turn": DONE,
    **{reason: {"stopReason": reason} for reason in STOPS},
    "tool_use without a call": {"stopReason": "tool_use"},
    "turns": bash("true"),
    "budget": {**bash("true"), "cacheWriteTokens": 400_000},
    "400": invalid("messages: unexpected field"),
    "400 too long": TOO_LONG,
    "400 filtered": invalid("Output blocked by content filtering policy"),
    "400 credit": CREDIT,
    "400 spend limit": invalid("You have reached your specified workspace API usage limits."),
    "401": error(401, "authentication_error"),
    "402": error(402, "billing_error"),
    "403": FORBIDDEN,
    "404": error(404, "not_found_error"),
    "409": error(409, "conflict_error"),
    "413": error(413, "request_too_large"),
    "429": error(429, "rate_limit_error", "This request would exceed your rate limit."),
    "429 spend cap": error(429, "rate_limit_error", "You have reached your API usage limits."),
    "500": error(500, "api_error"),
    "504": error(504, "timeout_error"),
    "529": error(529, "overloaded_error"),
    "broken stream": error(200, "overloaded_error"),
}
RESULT_FIELDS = (
    *("subtype", "is_error", "stop_reason", "terminal_reason", "api_error_status"),
    *("result", "errors"),
)


async def capture(step):
    script = Script.model_validate({"agent": [bash("true"), *[step] * 9]})
    with ScriptedModel(script) as model, tempfile.TemporaryDirectory() as home:
        env = {
            "HOME": home,
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        options = sdk.ClaudeAgentOptions(
            cwd=home, env=env, setting_sources=[], max_turns=8, max_budget_usd=1
        )
        async with sdk.ClaudeSDKClient(options) as client:
            await client.query("Go.")
            messages = [message async for message in client.receive_response()]
    version = next(m.data for m in messages if getattr(m, "subtype", "") == "init")
    last = [m for m in messages if isinstance(m, sdk.AssistantMessage)][-1]
    result = dataclasses.asdict(messages[-1])
    return {
        "version": version["claude_code_version"],
        "error": last.error,
        "result": {name: result[name] for name in RESULT_FIELDS},
    }


if __name__ == "__main__":
    os.environ.clear()  # The SDK would pass the caller's credentials on.
    os.environ["PATH"] = os.defpath
    found = {name: asyncio.run(capture(step)) for name, step in STEPS.items()}
    CAPTURES.write_text(json.dumps(found, indent=2) + "\n")
