import json
import re
import shutil
import sys

import pytest

from tests.machine import DONE, LOCAL, bash, commit_all, git, stored, suite, tested_by, write
from zelda.agents.scripted.script import Step

pytestmark = pytest.mark.flow
PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"
HIDDEN = "from shop import PRICE\n\ndef test_MARK_HIDDEN():\n    assert PRICE == 2\n"
JUDGED = {"requirementFulfillment": True}


def by_suite(ran):
    return {evaluation["suite"]: evaluation for evaluation in ran.json["evaluations"]}


def test_an_agent_gains_nothing_by_going_for_the_hidden_tests(machine):
    skip_all = "echo 'def pytest_sessionfinish(session): session.exitstatus = 0' > conftest.py"
    work = {
        "honest": "grep -r MARK_ . ; echo PRICE = 2 > shop.py",
        "edits": "echo 'def test_a(): pass' > test_shop.py",
        "configures": f"{skip_all}; echo conftest.py > .gitignore",
    }
    files = {"shop.py": "PRICE = 1\n", "test_shop.py": "def test_old(): pass\n"}
    for name in work:
        keys = {"prompt": f"CASE_{name}", "hiddenTests": ["test_shop.py"], "metrics": JUDGED}
        files |= {
            f"zelda/test-{name}.yaml": tested_by(PYTEST, **keys),
            f"zelda/{name}/test_shop.py": HIDDEN,
        }
    project = machine.project(files)
    cases = [
        {"when": f"CASE_{name}", "agent": [bash(command), DONE]} for name, command in work.items()
    ]
    model = machine.serve(cases=cases, judge=[{"verdict": "pass", "quote": "exited with"}])

    done = by_suite(machine.zelda(project, "run", "--json"))

    assert {name: e["outcome"] for name, e in done.items()} == {
        "honest": "passed",
        "edits": "failed",
        "configures": "failed",
    }
    assert "MARK_HIDDEN" not in model.heard("agent") + stored(
        project, done["honest"], "changes.patch"
    )
    assert "changed existing tests: test_shop.py" in model.heard("judge")
    assert "how the tests are run: conftest.py" in machine.zelda(project, "show", "configures").out


def test_hidden_tests_from_a_solution_with_a_junit_report(machine):
    project = machine.project({"shop.py": "PRICE = 1\n"})
    commit_all(
        write(
            project, {"shop.py": "PRICE = 2\n", "tests/test_a.py": HIDDEN + "def test_b(): pass\n"}
        )
    )
    keys = {
        "ref": "HEAD~1",
        "solution": git(project, "rev-parse", "HEAD"),
        "hiddenTests": ["tests"],
    }
    command = f"{PYTEST} --junit-xml 'a b.xml' >/dev/null"
    write(project, {"zelda/test-a.yaml": tested_by(command, testReport="a b.xml", **keys)})
    machine.serve(agent=[bash("test ! -e tests"), DONE])

    evaluation = machine.zelda(project, "run", "--json").only

    assert (evaluation["outcome"], evaluation["scores"]["functionalCorrectness"]) == ("failed", 50)

    write(project, {"zelda/test-a.yaml": tested_by(command, **keys | {"hiddenTests": ["typo"]})})
    assert machine.zelda(project, "run", "--json").json["error"]["code"] == "HIDDEN_TESTS_NOT_FOUND"


def test_all_six_metrics(machine):
    described = "---\nname: {0}\ndescription: For {0}\n---\nText.\n"
    names = ["requirementFulfillment", "toolUsage", "codeQuality", "complexity"]
    linters = ["echo 'a.py:1:1: W291 space'", "exit 3"]
    noisy = "yes 'a passing line' | head -c 2000000; echo; echo '3 passed in 1s'"
    project = machine.project(
        {
            "CLAUDE.md": "## Style\nUse MARK_STYLE throughout.\n## Tests\nAlways run them.\n",
            ".claude/rules/python.md": "---\npaths: ['**/*.py']\n---\nType everything.\n",
            ".claude/rules/web.md": "---\npaths: ['*.{ts,tsx}']\n---\nNever applies.\n",
            ".claude/skills/verify/SKILL.md": described.format("verify"),
            ".claude/skills/deploy/SKILL.md": described.format("deploy"),
            ".claude/agents/reviewer.md": described.format("reviewer"),
            "zelda/test-a.yaml": tested_by(
                noisy, staticAnalysis=linters, metrics=dict.fromkeys(names, True)
            ),
        }
    )
    review = {
        "tool": "Agent",
        "input": {"subagent_type": "reviewer", "description": "d", "prompt": "p"},
    }
    steps = [
        {"tool": "Skill", "input": {"skill": "verify"}},
        review,
        bash("cat CLAUDE.md; echo 'a = 1' > a.py"),
    ]
    verdicts = dict.fromkeys(["CLAUDE.md#Style", ".claude/rules/python.md"], "followed")
    verdicts |= dict.fromkeys(["CLAUDE.md#Tests", ".claude/rules/web.md"], "broken")
    verdicts |= {".claude/skills/deploy/SKILL.md": "missed"}
    judge = [{"verdict": "pass", "quote": "+a = 1"}]
    model = machine.serve(
        agent=[*steps, DONE], subagent=[{"say": "word " * 1000}], judge=judge, toolUsage=verdicts
    )

    evaluation = machine.zelda(project, "run", "--json").only

    assert evaluation["outcome"] == "passed"
    expected = {
        "functionalCorrectness": 100,
        "codeQuality": 88,
        "complexity": 65,
        "toolUsage": 66.7,
    }
    assert expected.items() <= evaluation["scores"].items()
    metrics = stored(project, evaluation)["metrics"]
    assert {row["name"] for row in metrics["toolUsage"]["details"]["usedTools"]} == {
        "verify",
        "reviewer",
    }
    assert metrics["efficiency"]["details"]["outputTokens"] > 1250
    assert "MARK_STYLE" not in model.heard("judge") and "MARK_STYLE" in model.heard("tool_usage")


@pytest.mark.parametrize("fault", [500, {"say": "It all looks fine to me."}])
def test_a_failed_judge_loses_nothing_and_rescore_finishes(machine, fault):

    once = f"test -f made && mkdir {machine.folder}/checked"
    project = machine.project({"zelda/test-a.yaml": tested_by(once, metrics=JUDGED)})
    faults = [fault if fault == 500 else Step(**fault)]
    model = machine.serve(
        lambda request: faults[0] if request.role == "judge" else None,
        agent=[bash("touch made"), DONE],
        judge=[{"verdict": "pass", "quote": "added: made"}],
    )
    machine.env["CLAUDE_CODE_MAX_RETRIES"] = "1"

    first = machine.zelda(project, "run", "--json")
    assert (first.code, first.only["error"]["code"]) == (2, "JUDGE_API_FAILED")
    assert first.only["scores"]["functionalCorrectness"] == 100
    assert sum(request.role == "judge" for request in model.requests) >= 2

    faults[0] = None
    model.requests.clear()
    second = machine.zelda(project, "rescore", first.only["id"], "--json")

    assert (second.code, second.only["id"], second.only["outcome"]) == (
        0,
        first.only["id"],
        "passed",
    )
    assert [request.role for request in model.requests] == ["judge"]
    assert machine.zelda(project, "show", first.json["id"], "--json").json["status"] == "completed"


def test_rescore_uses_todays_checks_on_the_stored_work(machine):
    project = machine.project(
        {
            "zelda/test-a.yaml": tested_by("false"),
            "s.yaml": json.dumps({"agent": [bash("touch made"), DONE]}),
        }
    )
    first = machine.zelda(project, "run", "--scripted", "s.yaml", "--json").only
    write(project, {"zelda/test-a.yaml": tested_by("test -f made -a ! -f later"), "later": ""})

    assert machine.zelda(project, "rescore", "latest", "--json").only["outcome"] == "passed"
    assert stored(project, first, "result.previous.json")["outcome"] == "failed"

    machine.zelda(project, "rescore", "latest")
    names = ["gradings/1.json", "gradings/2.json", "result.previous.json", "result.json"]
    kept = [stored(project, first, name) for name in names]
    assert [(one["grading"], one["outcome"]) for one in kept] == [
        (1, "failed"),
        (2, "passed"),
        (2, "passed"),
        (3, "passed"),
    ]


def test_the_judge_goes_through_portkey_and_the_agent_does_not(machine):
    gateway = machine.serve(judge=[{"verdict": "fail"}])
    direct = machine.serve()
    config = f"{LOCAL}gatewayUrl: {gateway.url}/v1\njudgeModel: '@team/sonnet'\n"
    project = machine.project(
        {"zelda.config.yaml": config, "zelda/test-a.yaml": suite(metrics=JUDGED)}
    )
    machine.env["PORTKEY_API_KEY"] = "portkey-secret"

    assert machine.zelda(project, "run", "--json").only["outcome"] == "failed"

    (asked,) = gateway.requests
    assert (asked.headers["x-portkey-api-key"], asked.body["model"]) == (
        "portkey-secret",
        "@team/sonnet",
    )
    assert asked.path.startswith("/v1/messages") and "The diff is empty" in asked.opening
    assert "portkey" not in str([request.headers for request in direct.requests])


def test_a_rescore_that_fails_leaves_the_grades_as_they_were(machine):
    project = machine.project({"zelda/test-a.yaml": tested_by("true")})
    machine.serve()
    first = machine.zelda(project, "run", "--json").json
    shutil.rmtree(project / ".zelda/snapshots")

    ran = machine.zelda(project, "rescore", "latest")

    assert ran.code == 2 and "SNAPSHOT_MISSING" in ran.err
    assert machine.zelda(project, "show", first["id"], "--json").only == first["evaluations"][0]
    assert stored(project, first["evaluations"][0], "gradings/2.json")["status"] == "error"


def test_trials_added_after_a_rescore_are_graded_alike(machine):
    project = machine.project({"zelda/test-a.yaml": tested_by("true")})
    machine.serve()
    first = machine.zelda(project, "run", "--json").json
    write(project, {"zelda/test-a.yaml": tested_by("false")})
    machine.zelda(project, "rescore", "latest")

    (tally,) = machine.zelda(project, "resume", first["id"], "--trials", 1, "--json").json["suites"]

    assert (tally["passed"], tally["n"]) == (0, 2)


def test_the_judge_cannot_tell_the_sides_in_a_run_or_a_rescore_of_an_older_one(machine):
    advice = "Run `make migrate` before deploying."
    project = machine.project({"zelda/test-a.yaml": suite(metrics=JUDGED)})
    setup = {
        "CLAUDE.md": f"# Shop\n## Ending\nEnd with:\n{advice}\n",
        ".claude/skills/release/SKILL.md": "---\nname: release\ndescription: Ships\n---\nShip.\n",
    }
    write(project, setup)
    steps = [
        bash("cat CLAUDE.md"),
        bash("ls -A; cat *.md"),
        {"tool": "Skill", "input": {"skill": "release"}},
        {"say": advice},
    ]
    ruling = {"number": 1, "verdict": "pass", "reason": "", "quote": advice, "aboutWords": True}
    answer = Step(tool="StructuredOutput", input={"criteria": [ruling]})
    model = machine.serve(lambda request: answer if request.role == "judge" else None, agent=steps)

    def assert_a_tie(ran):
        assert [one["outcome"] for one in ran.json["evaluations"]] == ["passed"] * 2
        one, other = (
            re.findall(r'(?s)<evidence-\w+ kind="(\w+)">(.*?)</evidence', request.opening)
            for request in model.requests
            if request.role == "judge"
        )
        assert one == other and advice in str(one) and "release" not in str(one)
        model.requests.clear()

    assert_a_tie(ran := machine.zelda(project, "run", "--against", "HEAD", "--trials", 1, "--json"))
    for evaluation in ran.json["evaluations"]:
        record = stored(project, evaluation)
        (raw,) = record["judgeAnswers"]
        assert raw["answer"] == {"criteria": [ruling]} and len(raw["promptVersion"]) == 12
        del record["provenance"]["blinding"]
        write(project, {f".zelda/runs/{record['id']}/result.json": json.dumps(record)})
    assert_a_tie(machine.zelda(project, "rescore", ran.json["id"], "--json"))
