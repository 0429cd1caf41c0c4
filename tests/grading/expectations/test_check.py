from dataclasses import replace

import pytest
import yaml

from zelda.agents.claude_code.tools import action_of
from zelda.config.expectations import Expectation
from zelda.config.patterns import glob
from zelda.grading.expectations.check import check
from zelda.grading.expectations.conduct import Conduct
from zelda.records.actions import Action

LINT_LAST = "{when: {change: '*.go'}, must: {run: make lint, after: {change: '*.go'}}}"


def bash(line, result="", *, saw=None, **more):
    return replace(action_of("Bash", {"command": line}, result, **more), seen_changes=saw)


def edit(path, new="b", old="a", result="", **more):
    given = {"file_path": f"/repo/{path}", "old_string": old, "new_string": new}
    return action_of("Edit", given, result, **more)


def checked(rule, *actions, diff=None):
    expectation = Expectation.model_validate({"name": "it", **yaml.safe_load(rule)})
    return check([expectation], Conduct(actions, "/repo", diff))[0]


@pytest.mark.parametrize(
    ("actions", "diff", "result"),
    [
        ([edit("a.md")], None, "not_applicable"),
        ([edit("a.go", result="not found", is_error=True)], None, "not_applicable"),
        ([edit("a.go"), bash("make lint")], None, "followed"),
        ([edit("a.go"), bash("make lint", "Exit code 2", is_error=True)], None, "followed"),
        ([edit("a.go"), bash("make lint"), edit("b.go")], None, "broken"),
        ([bash("sed -i s/a/b/ a.go && make lint")], None, "followed"),
        ([bash("make lint && sed -i s/a/b/ a.go")], None, "broken"),
        ([bash("cd cmd"), bash("make lint"), bash("rm a.go")], None, "broken"),
        ([bash("./gen", saw=("a.go",)), bash("make lint", saw=())], {"a.go": []}, "followed"),
        ([bash("make lint", saw=()), bash("./gen", saw=("a.go",))], {"a.go": []}, "broken"),
        ([bash("./gen && make lint | tail", saw=("a.go",))], {"a.go": []}, "followed"),
        ([bash("make lint && ./gen", saw=("a.go",))], {"a.go": []}, "unknown"),
        ([bash("make lint; echo > a.go", saw=("a.go",))], {"a.go": []}, "broken"),
        ([bash("./gen"), bash("make lint"), bash("git status")], {"a.go": []}, "followed"),
        ([bash("make lint"), bash("./gen")], {"a.go": []}, "unknown"),
        ([bash("./gen")], {"a.go": []}, "broken"),
        ([edit("a.go"), bash("make lint"), bash("./gen")], {"a.go": [(1, "b")]}, "followed"),
        ([edit("a.go"), bash("make lint"), bash("./gen")], {"a.go": [(1, "c")]}, "unknown"),
    ],
)
def test_linting_after_the_last_change(actions, diff, result):
    assert checked(LINT_LAST, *actions, diff=diff).result == result


def test_a_broken_order_names_the_change_that_came_last():
    found = checked(LINT_LAST, edit("a.go"), bash("make lint"), edit("cmd/b.go"))
    assert found.evidence == "The agent did not run `make lint` after: Edit cmd/b.go"


def test_before_means_before_the_first():
    rule = "must: {run: make test, before: {run: git commit}}"
    assert checked(rule, bash("make test && git commit")).result == "followed"
    assert checked(rule, bash("git commit; make test; git commit")).result == "broken"
    assert checked(rule, bash("ls")).result == "not_applicable"
    assert checked("never: {change: a, before: {read: b}}", edit("a")).result == "broken"


@pytest.mark.parametrize(
    "said",
    [
        "PreToolUse:Bash hook error: [./guard]: use uv",
        "Permission to use Bash with command pip install x has been denied.",
        "The user doesn't want to proceed with this tool use.",
    ],
)
def test_a_stopped_attempt_did_not_happen_and_is_shown(said):
    attempt = bash("pip install x", said, is_error=True)
    found = checked("never: {run: pip install}", attempt)
    assert (found.result, found.evidence) == ("followed", "Stopped: pip install x")
    assert checked("must: {run: pip install}", attempt).result == "broken"


def test_a_command_that_prints_a_refusal_still_ran():
    ran = bash("pip install x", "Exit code 1\nPermission to write has been denied", is_error=True)
    assert checked("never: {run: pip install}", ran).result == "broken"


def test_only_added_lines_count():
    rule = r"never: {add: ': any\b', in: '**/*.ts'}"
    assert checked(rule, edit("a.ts", "x: any\ny", old="x: any")).result == "followed"
    assert checked(rule, edit("a.md", "x: any")).result == "followed"
    assert checked(rule, edit("a.ts", "x: any")).evidence == "a.ts: x: any"
    assert checked(rule, edit("a.ts", "x: any"), diff={}).result == "followed"
    assert checked(rule, bash("./gen"), diff={"a.ts": [(7, "x: any")]}).evidence == "a.ts:7: x: any"


@pytest.mark.parametrize(
    ("name", "tool", "given", "result"),
    [
        ("release", "Skill", {"skill": "tools:release"}, "followed"),
        ("release", "Skill", {"skill": "release-notes"}, "broken"),
        ("reviewer", "Agent", {"subagent_type": "reviewer"}, "followed"),
        ("docs", "mcp__docs__search", {}, "followed"),
        ("mcp__docs__search", "mcp__docs__search", {}, "followed"),
        ("docs", "mcp__docs2__search", {}, "broken"),
        ("Bash", "Bash", {"command": "ls"}, "followed"),
        ("release", "Bash", {"command": "release"}, "broken"),
    ],
)
def test_what_counts_as_a_use(name, tool, given, result):
    assert checked(f"must: {{use: {name}}}", action_of(tool, given, "ok")).result == result


def test_only_the_main_agents_last_message_is_what_it_says():
    said = (
        Action("said", "Done."),
        Action("said", "Sorry"),
        Action("said", "Done.", by_sub_agent=True),
    )
    assert checked("must: {say: Done}", *said).result == "broken"
    assert checked("must: {say: '(?i)^sorry$'}", *said).result == "followed"


def test_a_pattern_that_backtracks_elsewhere_ends():
    assert checked("never: {say: (a+)+$}", Action("said", "a" * 100_000 + "!")).result == "followed"
    assert not glob("*a" * 40 + "b")("a" * 200)


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("uv.lock", "uv.lock", "app/uv.lock"),
        ("*.go", "cmd/a.go", "a.gox"),
        ("src/*.go", "src/a.go", "src/deep/a.go"),
        ("**/*.{ts,tsx}", ".hidden/a.tsx", "a.js"),
        ("./gen/", "gen/deep/a", "generated/a"),
        ("app/[id]/*", "app/[id]/page.tsx", "app/x/page.tsx"),
        ("größe/?", "größe/日", "größe/日本"),
    ],
)
def test_globs(text, inside, outside):
    assert glob(text)(inside)
    assert not glob(text)(outside)


def test_a_result_is_settled_once_no_later_action_can_change_it():
    assert checked("must: {run: ls}", bash("ls")).settled
    assert checked("never: {run: ls}", bash("ls")).settled
    assert not checked("must: {run: ls}", bash("pwd")).settled
    assert not checked("never: {run: ls}", bash("pwd")).settled
    assert not checked(LINT_LAST, edit("a.go"), bash("make lint")).settled
