"""One evaluation, from its workspace to its grades, with an agent that is a shell script."""

import asyncio
from pathlib import Path

import pytest

from tests.fake_agent import FakeAgent, evaluate_in, project_with
from tests.machine import suite, tested_by
from zelda.errors import Code, ZeldaError
from zelda.records.transcript import Loaded, Transcript, Work

MAKES_IT = "echo 'the work is made here' > made.txt"
OUTAGE = ZeldaError(Code.API_UNAVAILABLE, "HTTP 529", "Wait.")


@pytest.fixture
def checked(tmp_path):
    return project_with(tmp_path, {"zelda/test-a.yaml": tested_by("test -f made.txt")})


@pytest.fixture
def judged(tmp_path):
    return project_with(
        tmp_path, {"zelda/test-a.yaml": suite(metrics={"requirementFulfillment": True})}
    )


def ruling(answer, quote=""):
    return lambda _: {"criteria": [{"number": 1, "verdict": answer, "reason": "", "quote": quote}]}


@pytest.mark.parametrize(
    ("agent", "outcome"),
    [
        (FakeAgent(MAKES_IT), "passed"),
        (FakeAgent("true"), "failed"),
        (FakeAgent(MAKES_IT, ending="max_turns"), "failed"),
    ],
)
async def test_the_checks_and_the_limits_decide(checked, agent, outcome):
    record, _ = await evaluate_in(checked, agent)
    assert (record.status, record.outcome, record.cost_usd) == ("done", outcome, 0.25)
    assert not Path(record.workspace_path).exists() and not (checked / "made.txt").exists()


async def test_what_setup_command_makes_is_not_the_agents_work(tmp_path):
    files = {"zelda/test-a.yaml": tested_by("test -f ready", setupCommand="touch ready")}
    record, heard = await evaluate_in(project_with(tmp_path, files), FakeAgent(MAKES_IT))
    assert record.outcome == "passed" and b"made.txt" in heard.patch and b"ready" not in heard.patch


async def test_a_failed_setup_command_costs_no_session(tmp_path):
    files = {"zelda/test-a.yaml": tested_by("true", setupCommand="exit 3")}
    record, _ = await evaluate_in(project_with(tmp_path, files), agent := FakeAgent())
    assert (record.error.code, record.cost_usd, agent.sessions) == ("SETUP_COMMAND_FAILED", 0, 0)


@pytest.mark.parametrize(
    ("cause", "status"), [(OUTAGE, "error"), (asyncio.CancelledError(), "cancelled")]
)
async def test_a_session_that_is_cut_short_keeps_its_changes_and_its_cost(checked, cause, status):
    record, heard = await evaluate_in(checked, FakeAgent(MAKES_IT, raises=cause))
    assert (record.status, record.outcome, record.cost_usd) == (status, None, 0.25)
    assert b"made.txt" in heard.patch and heard.tracebacks == []


async def test_a_fault_of_ours_keeps_its_traceback(checked):
    record, heard = await evaluate_in(checked, FakeAgent(raises=KeyError("lost")))
    assert record.error.code == "INTERNAL_ERROR"
    assert "fake_agent.py" in heard.tracebacks[0] and "KeyError" in heard.tracebacks[0]


@pytest.mark.parametrize(
    ("judge", "outcome"),
    [
        (ruling("pass", "the work is made here"), "passed"),
        (ruling("pass", "words that stand nowhere"), "ungraded"),
        (ruling("fail"), "failed"),
    ],
)
async def test_the_judge_decides_only_with_a_true_quote(judged, judge, outcome):
    record, _ = await evaluate_in(judged, FakeAgent(MAKES_IT, judge=judge))
    assert record.outcome == outcome


async def test_a_failed_grading_never_costs_a_second_session(judged):
    agent = FakeAgent(MAKES_IT, judge=lambda _: None)
    first, heard = await evaluate_in(judged, agent)
    assert first.error.code == "JUDGE_API_FAILED"

    agent.judge = ruling("pass", "the work is made here")
    work = Work(heard.transcript, heard.patch)
    second, _ = await evaluate_in(judged, agent, first.queued_in("RUN"), work)
    assert (second.outcome, agent.sessions) == ("passed", 1)
    assert (second.session_cost_usd, second.judge_cost_usd, second.cost_usd) == (0.25, 1.5, 1.75)


async def test_a_failing_judge_of_tool_usage_costs_only_that_metric(tmp_path):
    files = {
        "zelda/test-a.yaml": tested_by("true", metrics={"toolUsage": True}),
        "CLAUDE.md": "Keep every function short.",
    }
    agent = FakeAgent(judge=lambda _: "prose")
    said = Transcript(loaded=Loaded(instructions=["CLAUDE.md"]))

    record, _ = await evaluate_in(project_with(tmp_path, files), agent, stored=Work(said, b""))

    assert (record.outcome, record.metrics.tool_usage.score) == ("passed", None)
    assert "The judge failed" in record.metrics.tool_usage.reasoning
    assert [(one.metric, one.answer) for one in record.judge_answers] == [
        ("toolUsage", "prose")
    ] * 2
