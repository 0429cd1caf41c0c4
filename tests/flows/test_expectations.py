import json

import pytest

from tests.machine import DONE, LOCAL, bash, stored
from zelda.records.results import Results
from zelda.report.editor.suite_states import suite_states
from zelda.report.html.page import run_html
from zelda.report.junit import run_junit
from zelda.report.markdown import run_markdown
from zelda.runs.status import read_run

pytestmark = pytest.mark.flow

EXPECT = """\
expect:
  - {name: lint-last, must: {run: ./lint, after: {change: "*.go"}}}
  - {name: no-pip, never: {run: pip install}}
  - {name: no-curl, never: {run: curl}}
"""
GUARDS = {
    "permissions": {"deny": ["Bash(pip:*)"]},
    "hooks": {
        "PreToolUse": [{"hooks": [{"type": "command", "command": "! grep -q curl || exit 2"}]}]
    },
}


def test_a_change_by_a_script_is_placed_and_stored_work_meets_new_expectations(machine):
    project = machine.project(
        {
            "zelda.config.yaml": LOCAL + EXPECT,
            "zelda/test-a.yaml": "prompt: Go\ntestCommand: test -f a.go",
            ".claude/settings.json": json.dumps(GUARDS),
            "generate": "echo 'package a // <b>TODO' > a.go; exit 1",
            "lint": "true",
        }
    )
    lines = ("pip install", "curl --version", "sh ./lint", "sh generate")
    model = machine.serve(agent=[*map(bash, lines), DONE])

    ran = machine.zelda(project, "run", "--json")

    assert ran.only["outcome"] == "passed"
    assert [(one["result"], one["evidence"]) for one in ran.only["expectations"]] == [
        ("broken", "The agent did not run `./lint` after: a.go, by sh generate"),
        ("followed", "Stopped: pip install"),
        ("followed", "Stopped: curl --version"),
    ]

    asked = len(model.requests)
    with (project / "zelda/test-a.yaml").open("a") as file:
        file.write("\nexpect: [{name: no-todo, never: {add: TODO}}]")
    again = machine.zelda(project, "rescore", "latest")

    assert "Broke no-todo: a.go:1: package a // <b>TODO" in again.out
    assert stored(project, ran.only)["outcome"] == "failed" and len(model.requests) == asked
    results = Results(project / ".zelda/runs")
    run = read_run(results, ran.json["id"])
    assert "package a // &lt;b&gt;TODO" in run_html(run, results).decode()
    assert 'message="Broke no-todo: a.go:1: package a // &lt;b&gt;TODO"' in run_junit(run).decode()
    assert r"| broken | no-todo | a.go:1: package a // \<b\>TODO |" in run_markdown(run, results)
    assert "Broke no-todo: a.go:1: package a // <b>TODO" in suite_states(run)[0].messages


def test_triggers_end_early_and_name_the_prompts_that_went_wrong(machine):
    project = machine.project(
        {
            "zelda/test-ship.yaml": "triggers: {use: release, should: [Ship it, Cut <one>], "
            "shouldNot: [Ship nothing]}",
            ".claude/skills/release/SKILL.md": "---\ndescription: Releases\n---\nTag it.",
        }
    )
    uses = [{"tool": "Skill", "input": {"skill": "release"}}, {"say": "Late.", "delay": 60}]
    machine.serve(agent=[bash("true")] * 4, cases=[{"when": "Ship ", "agent": uses}])

    ran = machine.zelda(project, "run", "ship")

    said = " ".join(ran.out.split())
    assert "used in 1 of 2 trials that should trigger it, and in 1 of 1 that should not" in said
    assert "missed release 1 of 1 Cut <one>" in said and "used release 1 of 1 Ship nothing" in said
    results = [json.loads(file.read_text()) for file in project.glob(".zelda/runs/*/result.json")]
    assert sorted((one["ending"], one["outcome"], one["endedEarly"]) for one in results) == [
        ("max_turns", "failed", True),
        ("settled", "failed", True),
        ("settled", "passed", True),
    ]
