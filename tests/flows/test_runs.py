import contextlib
import json
import os
import random
import shutil
import signal
import sys
import time
from collections import Counter
from xml.etree import ElementTree

import pytest

from tests.machine import DONE, bash, events, eventually, finish, stored, suite, tested_by, write
from zelda.agents.scripted.script import Step

pytestmark = pytest.mark.flow


def statuses(run):
    return [evaluation["status"] for evaluation in run["evaluations"]]


def sessions(model):
    return sum(request.role == "agent" and not request.replies for request in model.requests)


def test_trials_tags_gates_and_reports(machine):
    files = {
        "zelda/test-good.yaml": tested_by("true", tags=["quick"], execution={"trials": 3}),
        "zelda/test-bad.yaml": tested_by("false", tags=["quick", "other"]),
        "zelda/test-slow.yaml": tested_by("true"),
    }
    project = machine.project(files)
    model = machine.serve()
    plan = machine.zelda(project, "run", "--tag", "quick", "--dry-run", "--json").json
    assert (plan["evaluationCount"], plan["expectedCostUsd"], model.requests) == (4, None, [])

    options = [
        "--fail-under",
        80,
        "--junit",
        "out/j.xml",
        "--markdown",
        "out/s.md",
        "--phase",
        "1e3",
    ]
    ran = machine.zelda(project, "run", "--tag", "quick", *options, "--json")

    assert (ran.code, ran.json["status"], ran.json["phase"]) == (1, "completed", "1e3")
    good = next(row for row in ran.json["suites"] if row["suite"] == "good")
    assert (good["passed"], good["n"], good["passPowK"]["3"]) == (3, 3, 1)
    assert len(list(ElementTree.parse(project / "out/j.xml").iter("failure"))) == 1
    assert "3/3" in (project / "out/s.md").read_text() and "75% passed" in ran.err
    assert "3/3 (44–100%)" in machine.zelda(project, "show").out
    assert "good #3  Starting Claude Code" in machine.zelda(project, "show", "--replay").err
    plan = machine.zelda(project, "run", "--tag", "quick", "--dry-run", "--json").json
    assert plan["expectedCostUsd"] == pytest.approx(ran.json["costUsd"])


def test_cancel_from_another_process_then_resume_from_the_snapshot(machine):
    project = machine.project({"state": "old", "zelda/test-a.yaml": tested_by("grep old state")})
    hold = [Step(**bash("sleep 500"))]
    model = machine.serve(lambda request: hold[0] if len(model.requests) > 1 else None)
    planned = machine.zelda(project, "run", "--trials", 3, "--jobs", 1, "--detach", "--json")
    assert (planned.code, len(planned.json["evaluations"])) == (0, 3)
    eventually(lambda: "sleep 500" in events(project))
    follower = machine.start(project, "show", "--follow", "--json")

    assert machine.zelda(project, "resume", "--json").json["error"]["code"] == "RUN_IN_PROGRESS"
    cancelled = machine.zelda(project, "cancel", "latest", "--json").json
    assert statuses(cancelled) == ["done", "cancelled", "cancelled"] and sessions(model) == 2
    assert finish(follower).json["status"] == cancelled["status"] == "cancelled"

    hold[0] = None
    write(project, {"state": "new", "zelda/test-a.yaml": "broken: ["})
    shutil.rmtree(project / ".zelda/runs" / cancelled["evaluations"][2]["id"])
    resumed = machine.zelda(project, "resume", "latest", "--trials", 1, "--json")

    assert (resumed.code, sessions(model)) == (0, 5)
    assert [(e["trial"], e["outcome"]) for e in resumed.json["evaluations"]] == [
        (n, "passed") for n in (1, 2, 3, 4)
    ]
    assert "nothing left" in machine.zelda(project, "resume").err and sessions(model) == 5


def test_a_budget_stops_new_evaluations_and_says_so(machine):
    project = machine.project({"zelda/test-a.yaml": tested_by("true")})
    machine.serve()

    ran = machine.zelda(project, "run", "--trials", 3, "--jobs", 1, "--budget", 0.00001, "--json")

    assert (ran.code, ran.json["status"]) == (0, "completed") and "overshoot" in ran.err
    assert (
        statuses(ran.json) == ["done", "cancelled", "cancelled"] and "budget" in ran.json["reason"]
    )
    assert statuses(machine.zelda(project, "resume", "--budget", 9, "--json").json) == ["done"] * 3


def test_max_cost_is_a_limit_of_the_agents(machine):
    project = machine.project(
        {"zelda/test-a.yaml": tested_by("true", execution={"maxCostUsd": 0.00001})}
    )
    machine.serve(agent=[bash("true")] * 3 + [DONE])

    evaluation = machine.zelda(project, "run", "--json").only

    assert (evaluation["outcome"], stored(project, evaluation)["ending"]) == ("failed", "max_cost")


def test_a_rate_limit_is_waited_out_and_is_not_the_agents_time(machine):
    project = machine.project(
        {"zelda/test-a.yaml": tested_by("true", execution={"timeoutSeconds": 5})}
    )
    refusals = iter([429, 529, 500, 429])
    machine.serve(lambda request: None if "count_tokens" in request.path else next(refusals, None))

    ran = machine.zelda(project, "run", "--json")

    assert ran.only["outcome"] == "passed" and "Waiting to retry (HTTP 429" in ran.err


def test_resume_only_grades_stored_work(machine):
    judged = suite(metrics={"requirementFulfillment": True})
    project = machine.project({"zelda/test-a.yaml": judged})
    fault = [400]
    model = machine.serve(
        lambda r: fault[0] if r.role == "judge" else None, judge=[{"verdict": "fail"}]
    )
    first = machine.zelda(project, "run", "--json")
    fault[0] = None

    second = machine.zelda(project, "resume", "--json")

    assert (first.code, second.code, second.only["outcome"], sessions(model)) == (2, 0, "failed", 1)
    result = stored(project, second.only)
    assert result["costUsd"] == pytest.approx(first.only["costUsd"] + result["judgeCostUsd"])


@pytest.mark.parametrize(
    ("setup", "executions"),
    [
        ("echo ready > state", 1),
        (f"echo ready > state; {sys.executable} -m venv --without-pip .venv", 3),
        ("echo ready > state; touch pyproject.toml", 3),
        ("echo ready > state; sleep 500 >/dev/null 2>&1 &", 3),
    ],
)
def test_setup_command_runs_once_where_a_copy_is_as_good(machine, setup, executions):
    counted = f"echo >> {machine.folder}/count; {setup}"
    project = machine.project(
        {"zelda/test-a.yaml": tested_by("test $(wc -l < state) = 2", setupCommand=counted)}
    )
    machine.serve(agent=[bash("echo mine >> state"), DONE])

    ran = machine.zelda(project, "run", "--trials", 3, "--json")

    assert ran.json["suites"][0]["passed"] == 3
    assert len((machine.folder / "count").read_text()) == executions
    assert all("+ready" not in stored(project, e, "changes.patch") for e in ran.json["evaluations"])


def test_a_run_that_a_person_wrote_and_removing_a_run(machine):
    project = machine.project({"zelda/test-a.yaml": tested_by("true")})
    machine.serve()
    made = machine.zelda(project, "run", "--trials", 2, "--json").json
    tasks = "".join(f"- task_id: {evaluation['id']}\r\n" for evaluation in made["evaluations"])
    text = f"\ufeffid: mine\r\ncreated_at: 2026-01-15\r\nstatus: pending\r\ntasks:\r\n{tasks}"
    write(project, {".zelda/runs/mine/run.yaml": text})
    shutil.rmtree(project / ".zelda/runs" / made["id"])

    mine = machine.zelda(project, "show", "mine", "--json").json

    for key in ("status", "costUsd", "durationMs", "eventCount", "evaluations"):
        assert mine[key] == made[key]
    assert machine.zelda(project, "report", "mine").code == 0


def test_eight_launches_at_once_get_eight_ids(machine):
    project = machine.project({"zelda/test-a.yaml": suite()})
    machine.serve()

    launches = [
        machine.start(project, "run", "--detach", "--budget", 0, "--json") for _ in range(8)
    ]

    runs = [finish(launch).json for launch in launches]
    assert (
        len({run["id"] for run in runs}) == len({run["evaluations"][0]["id"] for run in runs}) == 8
    )


def test_a_worker_killed_at_random_points_loses_and_repeats_nothing(machine):
    project = machine.project(
        {"zelda/test-a.yaml": tested_by("test -f made", metrics={"requirementFulfillment": True})}
    )
    work = bash("touch made; setsid nohup sleep 500 >/dev/null 2>&1 &")
    machine.serve(agent=[work, DONE], judge=[{"verdict": "pass", "quote": "added: made"}])
    run = machine.zelda(project, "run", "--trials", 8, "--jobs", 2, "--detach", "--json").json
    folder, chance = project / ".zelda/runs" / run["id"], random.Random(6)
    kept, kills = {}, 0

    while kills < 20:
        lines = events(project).count("\n") + chance.choice([0, 1, 2, 4, 6, 9, 12, 16, 20])
        eventually(
            lambda lines=lines: (
                events(project).count("\n") >= lines or "run_finished" in events(project)[-200:]
            )
        )
        time.sleep(chance.random() / 10)
        if "run_finished" not in events(project)[-200:]:
            with contextlib.suppress(ProcessLookupError):  # The run may have ended just now.
                os.kill(int((folder / "worker.pid").read_text()), signal.SIGKILL)
                kills += 1
        eventually(lambda: not machine.processes())
        for file in project.glob(".zelda/runs/a-*/*.json"):
            content = json.loads(file.read_bytes())
            if content.get("status") == "done" or (
                "messages" in content and (file.parent / "changes.patch").exists()
            ):
                assert kept.setdefault(file, content) == content
        with (folder / "events.jsonl").open("a") as log:
            log.write('{"run_id": "torn')
        left = (
            sum(content.get("status") == "done" for content in kept.values())
            >= len(run["evaluations"]) - 2
        )
        run = machine.zelda(project, "resume", "--detach", "--json", "--trials", 4 * left).json

    ran = machine.zelda(project, "show", "--follow", "--json")

    assert ran.code == 0 and {e["outcome"] for e in ran.json["evaluations"]} == {"passed"}
    assert all(json.loads(file.read_bytes()) == content for file, content in kept.items())
    log = [json.loads(line) for line in events(project).splitlines()]
    endings = Counter(event["task_id"] for event in log if event["type"] == "evaluation_finished")
    assert endings == {evaluation["id"]: 1 for evaluation in ran.json["evaluations"]}
    eventually(lambda: not machine.processes())
