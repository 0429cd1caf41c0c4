"""Follows endings through whole runs. tests/agents/test_endings.py has the full table."""

import contextlib
import re
import time

import psutil
import pytest

from tests.agents.capture_endings import CREDIT, FORBIDDEN, TOO_LONG
from tests.machine import DONE, bash, events, eventually, finish, stored, tested_by
from zelda.agents.scripted.script import Step

pytestmark = pytest.mark.flow
TRUE = bash("true")
SUB_AGENT = {"tool": "Agent", "input": {"description": "Help", "prompt": "Help me."}}
SHORT = {"timeoutSeconds": 8}
# A tool that a later Claude Code adds belongs here only if it cannot leave the agent waiting.
TOOLS_THAT_RETURN = {
    *("Agent", "AskUserQuestion", "Bash", "Edit", "EnterPlanMode", "EnterWorktree"),
    *("ExitPlanMode", "ExitWorktree", "Glob", "Grep", "ListAgents", "NotebookEdit", "Read"),
    *("ReportFindings", "SendMessage", "Skill", "TaskStop", "WebFetch", "WebSearch", "Write"),
    *("ToolSearch", "DeferredToolPlaceholder"),
}


def results(project, ran):
    return {one["suite"]: stored(project, one) for one in ran.json["evaluations"]}


def owners(by_suite):
    return {
        name: result["error"]["code"] if result["status"] == "error" else result["ending"]
        for name, result in by_suite.items()
    }


def test_each_trial_ends_with_its_own_owner(machine):
    scripts = {
        "parallel": [{"tools": [TRUE] * 6, "cacheReadTokens": 25_000}] * 4 + [DONE],
        "long": [TRUE, *[TOO_LONG] * 3],
        "forbidden": [TRUE, FORBIDDEN],
        "helper": [SUB_AGENT, DONE],
        "stalled": [TRUE, {"stall": 200}],
        "wordy": [TRUE, {"writing": 200}],
    }
    limits = {"parallel": {"maxTurns": 10}, "stalled": SHORT, "wordy": SHORT}
    project = machine.project(
        {
            f"zelda/test-{name}.yaml": tested_by(
                "true",
                prompt=f"MARK_{name}",
                execution=limits.get(name, {}),
                metrics={"efficiency": name == "parallel"},
            )
            for name in scripts
        }
    )
    cases = [{"when": f"MARK_{name}", "agent": steps} for name, steps in scripts.items()]
    machine.serve(cases=cases, subagent=[FORBIDDEN])

    found = results(project, machine.zelda(project, "run", "--json"))

    assert owners(found) == {
        "parallel": "finished",
        "long": "context_full",
        "forbidden": "API_FORBIDDEN",
        "helper": "API_FORBIDDEN",
        "stalled": "API_UNAVAILABLE",
        "wordy": "timeout",
    }
    assert found["long"]["outcome"] == found["wordy"]["outcome"] == "failed"
    assert "Blocked by the gateway's policy" in found["forbidden"]["error"]["message"]
    said = found["parallel"]["metrics"]["efficiency"]["reasoning"]
    assert said.startswith("5 turns") and "100,000 cached" in said
    assert found["wordy"]["sessionDurationMs"] == 8000
    assert all(result["sessionCostUsd"] > 0 for result in found.values())


def test_the_agent_is_never_left_waiting_for_what_it_started(machine):
    check = "test -f first -a -f second -a ! -f monitored"
    project = machine.project({"zelda/test-a.yaml": tested_by(check)})
    monitor = {"tool": "Monitor", "input": {"command": "touch monitored", "description": "Watch"}}

    def wake_the_sub_agent(request):
        if (request.role, request.replies) == ("agent", 2):
            id = re.search(r"agentId: (\w+)", str(request.body["messages"]))[1]
            return Step(tool="SendMessage", input={"to": id, "message": "More.", "summary": "More"})
        return None

    model = machine.serve(
        wake_the_sub_agent,
        agent=[monitor, SUB_AGENT, TRUE, DONE],
        subagent=[bash("sleep 1; touch first"), DONE, bash("sleep 1; touch second"), DONE],
    )

    assert machine.zelda(project, "run", "--json").only["outcome"] == "passed"
    first = model.requests[0]
    deferred = re.search(r"deferred tools are now .*\n((?:\w+\n)+)", first.opening)[1].split()
    assert {*deferred, *(tool["name"] for tool in first.body["tools"])} <= TOOLS_THAT_RETURN


@pytest.mark.parametrize("role", ["agent", "judge"])
def test_a_spend_limit_stops_the_run_with_its_cause(machine, role):
    judged = tested_by("true", metrics={"requirementFulfillment": True})
    project = machine.project({"zelda/test-a.yaml": judged})
    model = machine.serve(
        lambda request: Step.model_validate(CREDIT) if request.role == role else None
    )

    ran = machine.zelda(project, "run", "--trials", 3, "--jobs", 1, "--json")

    assert (ran.code, ran.json["status"]) == (2, "error")
    error = stored(project, ran.json["evaluations"][0])["error"]
    assert error["code"] == "SPEND_LIMIT_REACHED" and "Credit balance" in error["message"]
    assert sum(request.role == "agent" for request in model.requests) == 1


def test_a_sleep_past_the_limit_is_an_error_that_resume_repeats(machine):
    project = machine.project({"zelda/test-a.yaml": tested_by("true", execution=SHORT)})
    machine.serve(agent=[bash("test -f ~/awake || sleep 500"), DONE])
    running = machine.start(project, "run", "--json")
    eventually(lambda: "sleep 500" in events(project))

    asleep = machine.processes()
    for process in asleep:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.suspend()
    time.sleep(SHORT["timeoutSeconds"])
    for process in asleep:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.resume()

    assert owners(results(project, finish(running))) == {"a": "MACHINE_SLEPT"}
    (machine.home / "awake").touch()
    assert machine.zelda(project, "resume", "latest", "--json").only["outcome"] == "passed"
