import json
import signal

import pytest
import yaml

from tests.machine import (
    DONE,
    KEY,
    bash,
    events,
    eventually,
    finish,
    git,
    stored,
    suite,
    tested_by,
    write,
)

pytestmark = pytest.mark.flow
JUDGED = {"requirementFulfillment": True}
DAEMON = "setsid nohup sleep 600 >/dev/null 2>&1 & echo $! > daemon.pid"


def files_of(project):
    return {
        file: (file.read_bytes(), file.stat().st_mtime_ns)
        for file in project.rglob("*")
        if file.is_file() and ".zelda" not in file.parts
    }


def test_the_demo_reaches_its_verdict_without_a_key(machine):
    ran = machine.zelda(machine.folder, "demo")

    assert ran.code == 0
    assert "Keep this edit: the agent is faster with it." in ran.out
    assert ran.out.count("5/5") == 4 and "4 fewer turns" in ran.out
    assert "Scripted" in ran.out and "ANTHROPIC_API_KEY" in ran.out
    assert "followed in 2 of 3 sessions" in ran.out and "make test  failed in 2" in ran.out


def test_a_run_stores_everything_and_changes_nothing_in_the_project(machine):
    keys = {
        "setupCommand": "echo set > by-setup",
        "buildCommand": "test -f by-setup",
        "metrics": JUDGED,
    }
    project = machine.project({"zelda/test-a.yaml": tested_by("grep hi new.txt", **keys)})
    work = bash("echo hi > new.txt && git add -A && git commit -qm Mine && rm -rf .git")
    model = machine.serve(agent=[work, DONE], judge=[{"verdict": "pass", "quote": "+hi"}])
    before = files_of(project)

    ran = machine.zelda(project, "run", "a", "--json")

    assert (ran.code, ran.json["status"], ran.only["outcome"]) == (0, "completed", "passed")
    assert "ANTHROPIC_API_KEY from the environment" in ran.err
    assert files_of(project) == before and git(project, "status", "--porcelain") == ""
    patch = stored(project, ran.only, "changes.patch")
    assert "+hi" in patch and "by-setup" not in patch
    result = stored(project, ran.only)
    assert result["costUsd"] > result["judgeCostUsd"] > 0
    assert result["provenance"]["claudeCodeVersion"] and result["provenance"]["models"]
    assert "exited with 0" in model.heard("judge")
    run = yaml.safe_load(stored(project, ran.json, "run.yaml"))
    assert (run["status"], run["tasks"]) == ("completed", [{"task_id": ran.only["id"]}])
    log = [json.loads(line) for line in events(project).splitlines()]
    assert ran.json["eventCount"] == sum("task_id" in event for event in log)
    assert machine.zelda(project, "show", "latest", "--json").json == ran.json
    assert "+hi" in machine.zelda(project, "show", "a-", "--diff").out
    assert not list((machine.home / ".cache/zelda").glob("*/*/*"))


def test_the_workspace_holds_one_commit_and_no_suite_or_secret(machine):
    check = (
        'test $(git rev-list --all | wc -l) = 1 && test -z "$(git status --porcelain)" && '
        "test ! -e zelda/test-a.yaml -a ! -e .env -a ! -e ignored -a -f zelda/code.py && "
        "! git cat-file --batch-all-objects --batch | grep -a acceptanceCriteria"
    )
    files = {".env": "A=1", ".gitignore": "ignored", "ignored": "", "zelda/code.py": ""}
    project = machine.project({**files, "zelda/test-a.yaml": tested_by(check)})
    git(project, "commit", "-qm", "History", "--allow-empty")
    machine.serve()

    assert machine.zelda(project, "run", "--json").only["outcome"] == "passed"


def test_only_the_agent_has_the_key_and_it_is_never_stored(machine):
    no_key = "! env | grep -e sk-ant -e ANTHROPIC"
    project = machine.project({"zelda/test-a.yaml": tested_by(no_key, setupCommand=no_key)})
    machine.serve(agent=[bash("printenv ANTHROPIC_API_KEY | tee leak"), {"say": f"It is {KEY}"}])
    write(project, {".env": f"\ufeffANTHROPIC_API_KEY={machine.env.pop('ANTHROPIC_API_KEY')}\r\n"})

    ran = machine.zelda(project, "run", "--json")

    assert ran.only["outcome"] == "passed" and "from .env" in ran.err
    assert "+[redacted]" in stored(project, ran.only, "changes.patch")
    kept = b"".join(file.read_bytes() for file in project.glob(".zelda/**/*") if file.is_file())
    assert KEY.encode() not in kept and KEY not in ran.out + ran.err


def test_what_the_agent_started_is_gone_before_the_checks(machine):
    gone = "! grep -s '^State:.[^Z]' /proc/$(cat daemon.pid)/status"
    project = machine.project({"zelda/test-a.yaml": tested_by(gone)})
    machine.serve(agent=[bash(DAEMON), DONE])

    assert machine.zelda(project, "run", "--json").only["outcome"] == "passed"


def test_limits_and_failing_checks_fail_and_the_rest_is_ungraded(machine):
    project = machine.project(
        {
            "zelda/test-turns.yaml": tested_by("true", prompt="LOOP", execution={"maxTurns": 2}),
            "zelda/test-time.yaml": tested_by(
                "true", prompt="SLOW", execution={"timeoutSeconds": 10}
            ),
            "zelda/test-hang.yaml": tested_by(
                f"{DAEMON}; sleep 600", execution={"checkTimeoutSeconds": 1}
            ),
            "zelda/test-lies.yaml": tested_by("echo 5 passed; exit 1"),
            "zelda/test-nothing.yaml": suite(metrics={"functionalCorrectness": True}),
            "zelda/test-off.yaml": suite(testCommand="true"),
        }
    )
    loop, slow = [bash("true")] * 5, [bash("touch a; sleep 500"), DONE]
    machine.serve(cases=[{"when": "LOOP", "agent": loop}, {"when": "SLOW", "agent": slow}])

    ran = machine.zelda(project, "run", "--json")

    by_suite = {evaluation["suite"]: evaluation for evaluation in ran.json["evaluations"]}
    assert {name: evaluation["outcome"] for name, evaluation in by_suite.items()} == {
        **dict.fromkeys(["turns", "time", "hang", "lies"], "failed"),
        **dict.fromkeys(["nothing", "off"], "ungraded"),
    }
    assert ran.code == 0 and "testCommand has no effect" in ran.err
    assert by_suite["nothing"]["scores"]["functionalCorrectness"] is None
    assert stored(project, by_suite["time"])["ending"] == "timeout"
    assert by_suite["time"]["costUsd"] > 0
    eventually(lambda: not machine.processes())


def test_an_edit_of_several_megabytes_does_not_end_the_session(machine):
    project = machine.project({"zelda/test-a.yaml": tested_by("test -s big")})
    big = {"tool": "Write", "input": {"file_path": "big", "content": "0123456789\n" * 200_000}}
    machine.serve(lambda request: None, agent=[big, DONE])

    assert machine.zelda(project, "run", "--json").only["outcome"] == "passed"


def test_ctrl_c_ends_everything_and_keeps_the_transcript_so_far(machine):
    project = machine.project({"zelda/test-a.yaml": suite(), "zelda/test-b.yaml": suite()})
    machine.serve(agent=[bash(DAEMON), {"say": "Waiting.", **bash("sleep 500")}, DONE])
    running = machine.start(project, "run", "--jobs", 1, "--json")
    eventually(lambda: "sleep 500" in events(project))

    running.send_signal(signal.SIGINT)
    ran = finish(running)

    assert (ran.code, ran.json["status"]) == (130, "cancelled")
    first, second = ran.json["evaluations"]
    assert (first["status"], second["status"]) == ("cancelled", "cancelled")
    assert stored(project, first, "transcript.json")["messages"][1]["content"] == "Waiting."
    assert "daemon.pid" in stored(project, first, "changes.patch")
    eventually(lambda: not machine.processes())
