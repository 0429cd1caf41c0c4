import json

import claude_agent_sdk as sdk
import pytest
from claude_agent_sdk._cli_version import __cli_version__

from tests.agents.capture_endings import CAPTURES
from zelda.agents.claude_code.agent import ClaudeCode
from zelda.agents.claude_code.endings import LastWord, ending_of, error_of_sub_agent
from zelda.agents.claude_code.recorder import Recorder
from zelda.agents.stopwatch import Stopwatch
from zelda.grading.score import outcome
from zelda.records.measurements import Measurements

CAPTURED = json.loads(CAPTURES.read_bytes())
CREDENTIALS = ClaudeCode().no_credentials({})
OWNERS = {
    "finished": ["end_turn", "stop_sequence", "pause_turn"],
    "max_turns": ["turns"],
    "max_cost": ["budget"],
    "max_tokens": ["max_tokens"],
    "refusal": ["refusal", "400 filtered"],
    "context_full": ["model_context_window_exceeded", "400 too long", "413"],
    "malformed_calls": ["tool_use without a call"],
    "API_UNAVAILABLE": ["409", "429", "500", "504", "529", "broken stream"],
    "API_FORBIDDEN": ["403"],
    "EXECUTION_SESSION_FAILED": ["400", "404"],
    "API_KEY_REFUSED": ["401"],
    "SPEND_LIMIT_REACHED": ["400 credit", "400 spend limit", "402", "429 spend cap"],
}
OWNER_OF = {name: owner for owner, names in OWNERS.items() for name in names}


def named(ending):
    return getattr(ending, "code", ending)


@pytest.mark.parametrize("name", CAPTURED)
def test_every_ending_that_claude_code_reports_has_its_owner(name):
    captured, recorder = CAPTURED[name], Recorder(CREDENTIALS, print)
    recorder.record(sdk.AssistantMessage([], "opus"))
    recorder.record(sdk.AssistantMessage([], "<synthetic>", error=captured["error"]))
    counts = {"duration_ms": 1, "duration_api_ms": 1, "num_turns": 1, "session_id": ""}
    recorder.record(sdk.ResultMessage(**captured["result"], **counts))

    ending = ending_of(recorder.last_word(), CREDENTIALS.agent)

    assert named(ending) == OWNER_OF[name]
    if isinstance(ending, str):
        assert (outcome(ending, Measurements()) == "failed") == (ending != "finished")


def test_the_captures_are_of_the_bundled_claude_code():
    assert {captured["version"] for captured in CAPTURED.values()} == {__cli_version__}
    assert CAPTURED.keys() == OWNER_OF.keys()


@pytest.mark.parametrize(
    ("word", "owner"),
    [
        (LastWord("Too large", status=413, answered=False), "EXECUTION_SESSION_FAILED"),
        (LastWord("", is_error=False, answered=False), "EXECUTION_SESSION_FAILED"),
        (LastWord("", subtype="error_during_execution"), "EXECUTION_SESSION_FAILED"),
        (LastWord("", subtype="error_of_a_later_version"), "EXECUTION_SESSION_FAILED"),
        (LastWord("Too long", terminal_reason="prompt_too_long", answered=False), "context_full"),
        (LastWord("I added a spend limit to the credit balance.", is_error=False), "finished"),
    ],
)
def test_endings_that_were_not_captured(word, owner):
    assert named(ending_of(word, CREDENTIALS.agent)) == owner


@pytest.mark.parametrize("name", [name for name in CAPTURED if CAPTURED[name]["error"]])
def test_a_sub_agent_ends_the_trial_only_for_the_endpoints_fault(name):
    captured = CAPTURED[name]
    error = error_of_sub_agent(captured["error"], captured["result"]["result"], CREDENTIALS.agent)

    is_the_endpoints = OWNER_OF[name].startswith(("API_", "SPEND_"))
    assert named(error) == (OWNER_OF[name] if is_the_endpoints else None)


def timed(story):
    """Plays a story against a limit of 100 s. Returns the overrun, its time and the agent's."""
    now = 0
    watch = Stopwatch(100, lambda: now)
    for doing, seconds in story:
        if doing == "retry":
            watch.retrying(seconds)
        for passed in [seconds] if doing == "sleep" else [1] * seconds:
            now += passed
            if doing == "stream":
                watch.heard(was_awaited=True, partial=True)
            if overrun := watch.overrun(awaiting_model=doing != "tool"):
                return overrun, now, watch.seconds
        if doing in ("tool", "reply"):
            watch.heard(was_awaited=doing == "reply", partial=False)
    return None, now, watch.seconds


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        ([("reply", 10), ("tool", 20)], (None, 30, 30)),
        ([("reply", 10), ("tool", 500)], ("busy", 100, 100)),
        ([("stream", 500)], ("busy", 100, 100)),
        ([("tool", 95), ("silence", 10), ("stream", 9)], ("busy", 106, 100)),
        ([("tool", 10), ("silence", 500)], ("stalled", 100, 100)),
        ([("tool", 95), ("silence", 500)], ("stalled", 145, 100)),
        ([("reply", 80), ("tool", 30)], ("stalled", 100, 100)),
        ([("tool", 10), ("sleep", 500)], ("slept", 510, 10)),
        ([("tool", 10), ("sleep", 50), ("tool", 20)], (None, 80, 30)),
        ([("tool", 10), ("sleep", 8), ("tool", 500)], ("busy", 108, 100)),
        ([("tool", 10), ("stream", 20), ("retry", 200), ("reply", 5)], (None, 235, 15)),
        ([("silence", 70), ("retry", 30), ("reply", 5), ("tool", 500)], ("busy", 200, 100)),
    ],
)
def test_only_the_agents_own_time_fails_it(story, expected):
    assert timed(story) == expected
