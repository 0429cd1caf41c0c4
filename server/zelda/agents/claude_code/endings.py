"""Decides whose fault the end of a session is. docs/reference/evaluations.md has the table.

An `Ending` is the agent's, and its work is graded. An error is not, and its code tells the worker
whether the run can go on.
"""

import re
from dataclasses import dataclass

from zelda.agents import failures
from zelda.agents.claude_code import endpoint
from zelda.agents.credentials import Access
from zelda.errors import Code, ZeldaError
from zelda.records.transcript import Ending

_BY_SUBTYPE: dict[str, Ending] = {
    "error_max_turns": "max_turns",
    "error_max_budget_usd": "max_cost",
    "error_max_structured_output_retries": "finished",  # The judge is left without an answer.
}
_BY_TERMINAL_REASON: dict[str | None, Ending] = {
    "prompt_too_long": "context_full",
    "blocking_limit": "context_full",
    "rapid_refill_breaker": "context_full",  # It filled up again after every compaction.
    "malformed_tool_use_exhausted": "malformed_calls",
}
# A spend limit comes as a 400 or a 429, and only its words set it apart from the others.
_OUT_OF_MONEY = re.compile(
    r"credit balance|API usage limit|spend(ing)?[ _](limit|cap)|budget has been exceeded",
    re.IGNORECASE,
)
_CERTIFICATE = re.compile(r"Unable to connect to API: .*(certificate|CERT_)", re.IGNORECASE)
_STATUS_IN_TEXT = re.compile(r"API Error: (\d{3})\b")
_PASSING_STATUSES = (408, 409, 429)


@dataclass(frozen=True)
class LastWord:
    """Holds what Claude Code reports when a session ends, in its own terms."""

    text: str
    is_error: bool = True
    subtype: str = "success"
    terminal_reason: str | None = None
    stop_reason: str | None = None
    status: int | None = None
    error_kind: str | None = None
    """This is the `error` of the message that Claude Code wrote in place of a reply."""
    answered: bool = True
    """This says whether the model had replied at all."""


def ending_of(word: LastWord, access: Access) -> Ending | ZeldaError:
    """Returns how the agent ended, or the error if the end was none of its doing."""
    if word.subtype in _BY_SUBTYPE:
        return _BY_SUBTYPE[word.subtype]
    if word.stop_reason == "refusal":
        return "refusal"
    if not word.is_error:
        return "finished" if word.answered else _never_asked()
    if word.terminal_reason in _BY_TERMINAL_REASON:
        return _BY_TERMINAL_REASON[word.terminal_reason]
    if word.error_kind == "max_output_tokens":
        return "context_full" if "context window" in word.text else "max_tokens"
    # A first request cannot reach the API's own limit, so that 413 comes from a gateway.
    if word.status == 413 and word.answered:
        return "context_full"
    if word.status == 400 and "content filtering policy" in word.text:
        return "refusal"
    if error := _endpoint_error(word.status, word.error_kind, word.text, access):
        return error
    if word.terminal_reason == "api_error" and not word.status:
        return failures.unavailable(access, word.text)
    return session_failed(word.text)


def error_of_sub_agent(kind: str, text: str, access: Access) -> ZeldaError | None:
    """Returns the error if the endpoint ended a sub-agent.

    Claude Code would carry on without its help, and the outage would be graded as the agent's work.
    """
    status = _STATUS_IN_TEXT.search(text)
    if error := _endpoint_error(int(status[1]) if status else None, kind, text, access):
        return error
    if kind == "unknown" and not status:  # A stream that breaks has no status.
        return failures.unavailable(access, text)
    return None


def session_failed(cause: str) -> ZeldaError:
    return ZeldaError(
        Code.EXECUTION_SESSION_FAILED,
        f"Claude Code failed: {cause}",
        "Check the model's name, the endpoint and the project's .claude/settings.json, "
        "then try again.",
    )


def managed_servers_only() -> ZeldaError:
    return ZeldaError(
        Code.MCP_SERVER_FAILED,
        "Your organisation's managed-mcp.json lets Claude Code start none of the project's servers",
        "Run without them, with `mcpServers: []` under `execution`, or ask your administrator to "
        "add them to that file.",
    )


def _endpoint_error(
    status: int | None, kind: str | None, text: str, access: Access
) -> ZeldaError | None:
    if not status and _CERTIFICATE.search(text):
        return endpoint.untrusted(access, text)
    if status == 402 or kind == "billing_error" or _OUT_OF_MONEY.search(text):
        return failures.out_of_money(access, text)
    if status == 401:
        return failures.refused(access, status)
    if status == 403 or kind == "authentication_failed":
        return failures.forbidden(access, text)
    if status in _PASSING_STATUSES or (status or 0) >= 500:
        return failures.unavailable(access, text)
    if kind in ("rate_limit", "server_error", "overloaded"):
        return failures.unavailable(access, text)
    return None


def _never_asked() -> ZeldaError:
    return ZeldaError(
        Code.EXECUTION_SESSION_FAILED,
        "Claude Code ended without asking the model",
        "The prompt may start with a built-in /command, or a hook may have blocked it.",
    )
