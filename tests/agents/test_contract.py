"""Holds each real agent to the same behaviour. tests/engine/test_agents.py adds containers."""

import pytest

from tests.agents import contract
from tests.agents.contract import AGENTS, project_for, serve
from tests.machine import DONE, bash, eventually, finish, stored, suite

pytestmark = [pytest.mark.flow, pytest.mark.parametrize("agent", AGENTS)]


def test_it_works_with_the_projects_setup_alone(machine, agent):
    contract.works_with_the_projects_setup_alone(machine, agent)


def test_each_ending_has_its_owner(machine, agent):
    slow = {"delay": 1}  # No real model answers before a limit can take effect.
    cases = {
        "turns": ([bash("true"), bash("touch late") | slow, DONE], {"maxTurns": 1}),
        "cost": ([bash("true"), bash("true") | slow, DONE | slow], {"maxCostUsd": 1e-7}),
        "time": ([bash("sleep 100"), DONE], {"timeoutSeconds": 6}),
        "request": ([{"error": {"status": 400, "message": "No such thing."}}], {}),
    }
    serve(machine, cases=[{"when": f"Case {n}.", "agent": one[0]} for n, one in cases.items()])
    files = {
        f"zelda/test-{name}.yaml": suite(prompt=f"Case {name}.", execution=execution)
        for name, (_, execution) in cases.items()
    }
    project = project_for(machine, agent, files)

    found = {
        one["suite"]: one for one in machine.zelda(project, "run", "--json").json["evaluations"]
    }

    limits = {name: stored(project, found[name])["ending"] for name in ("turns", "cost", "time")}
    assert limits == {"turns": "max_turns", "cost": "max_cost", "time": "timeout"}
    assert {found[name]["outcome"] for name in limits} == {"failed"}
    assert "late" not in stored(project, found["turns"], "changes.patch")
    assert found["request"]["error"]["code"] == "EXECUTION_SESSION_FAILED"
    assert "No such thing." in found["request"]["error"]["message"]
    assert not machine.is_running("sleep")


def test_a_cancel_ends_all_that_it_started(machine, agent):
    serve(machine, agent=[bash("touch begun; sleep 100"), DONE])
    project = project_for(machine, agent, {"zelda/test-a.yaml": suite()})
    running = machine.start(project, "run", "--json")
    eventually(lambda: machine.is_running("sleep"))

    machine.zelda(project, "cancel")

    assert finish(running).only["status"] == "cancelled"
    assert not machine.is_running("sleep")
