import os

import pytest

from tests.fake_agent import FakeAgent, evaluate_in, project_with
from tests.machine import LOCAL, write
from zelda.agents.claude_code.agent import ClaudeCode
from zelda.grading.expectations.fingerprints import FilesHere, look_inside
from zelda.process import execute
from zelda.sandbox.local import LocalSandbox


async def evaluated(folder, own, agent, shared="", files=None):
    files = {
        "zelda.config.yaml": f"{LOCAL}expect: [{shared}]",
        "zelda/test-a.yaml": f"prompt: Go\nexpect: [{{name: own, {own}}}]",
        **(files or {}),
    }
    record, heard = await evaluate_in(project_with(folder, files), agent)
    assert not heard.tracebacks
    return record


@pytest.mark.parametrize(
    ("own", "outcome"),
    [
        ("must: {run: touch}", "passed"),
        ("never: {change: a.txt}", "failed"),
        ("never: {run: pip}", "ungraded"),
        ("when: {change: b.txt}, must: {run: pip}", "ungraded"),
    ],
)
async def test_only_a_suites_own_expectations_decide(tmp_path, own, outcome):
    agent = FakeAgent('touch a.txt; "$TOOL" x')
    record = await evaluated(tmp_path, own, agent, "{name: shared, never: {run: touch}}")
    assert (record.outcome, record.expectations[1].result) == (outcome, "broken")


async def test_a_probe_may_run_out_of_turns_and_leaves_the_projects_open(tmp_path):
    agent = FakeAgent(ending="max_turns")
    record = await evaluated(tmp_path, "never: {use: a}", agent, "{name: b, must: {run: make}}")
    assert (record.outcome, record.ended_early) == ("passed", True)
    assert record.expectations[1].result == "unknown"


async def test_an_ignored_file_counts_only_for_a_glob_that_starts_there(tmp_path):
    files = {".gitignore": "gen/\n", "build": "mkdir gen; echo x > gen/a.js"}
    shared = "{name: any, never: {change: '**/*.js'}}"
    record = await evaluated(tmp_path, "must: {run: sh}", FakeAgent("sh build"), shared, files)
    assert record.expectations[1].result == "followed"

    own = "never: {change: 'gen/**'}"
    record = await evaluated(tmp_path / "again", own, FakeAgent("sh build"), files=files)
    assert record.expectations[0].evidence == "gen/a.js, by sh build"


async def test_the_judge_rules_only_on_those_that_applied(tmp_path):
    ruling = {"number": 1, "verdict": "fail", "reason": "It is vague.", "quote": "+stuff happens"}
    agent = FakeAgent("echo stuff happens > NEWS", judge=lambda _: {"criteria": [ruling]})
    shared = "{name: b, when: {run: git commit}, judge: Commits say why}"
    record = await evaluated(tmp_path, "judge: The news is exact", agent, shared)
    assert [one.result for one in record.expectations] == ["broken", "not_applicable"]
    assert record.expectations[0].evidence == "It is vague. “+stuff happens”"
    assert "Commits say why" not in agent.questions[0].text


async def test_a_judge_that_fails_on_the_projects_costs_no_outcome(tmp_path):
    agent = FakeAgent(judge=lambda _: None)
    record = await evaluated(tmp_path, "never: {use: a}", agent, "{name: b, judge: It is polite}")
    assert (record.outcome, record.expectations[1].result) == ("passed", "unknown")


@pytest.mark.parametrize("globs", [["**/*.go"], ["cmd/**", "absent/**", "a.go"]])
async def test_both_ways_to_look_see_content_and_not_times(tmp_path, globs):
    root = write(tmp_path / "work", {"a.go": "1", "cmd/b c.go": "1", "cmd/same.go": "1", "x": "1"})
    env = {"PATH": os.environ["PATH"]}
    sandbox = LocalSandbox(ClaudeCode.program, tmp_path, root, root, env, execute)
    here = FilesHere(root, globs)
    before = here.look(), await look_inside(sandbox, globs)
    write(root, {"cmd/b c.go": "2", "cmd/same.go": "1", "cmd/node_modules/n.go": "1", "x": "2"})
    (root / "a.go").unlink()
    for old, new in zip(before, (here.look(), await look_inside(sandbox, globs)), strict=True):
        assert {path for path, _ in old.items() ^ new.items()} == {"a.go", "cmd/b c.go"}
