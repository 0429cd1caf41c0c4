import pytest

from zelda.config.project import load_project, load_suites
from zelda.errors import ZeldaError


def suite_of(root, text, project=""):
    (root / "zelda.config.yaml").write_text(project)
    (root / "zelda").mkdir()
    (root / "zelda/test-a.yaml").write_text(f"prompt: Go\n{text}\n")
    return load_suites(load_project(root))[0]


def test_a_suites_expectation_replaces_the_projects_of_that_name(tmp_path):
    shared = "expect: [{name: a, never: {run: x}}, {name: b, never: {add: x, in: [y]}}]"
    suite = suite_of(tmp_path, "expect: [{name: a, must: {run: x}}]", shared)
    assert [one.name for one in suite.expect] == ["a"]
    assert suite.as_json()["projectExpect"] == [{"name": "b", "never": {"add": "x", "in": ["y"]}}]
    assert type(suite).model_validate(suite.as_json()) == suite


def test_without_criteria_the_tests_decide_and_no_judge_is_asked(tmp_path):
    suite = suite_of(tmp_path, "testCommand: make", "metrics: {requirementFulfillment: true}")
    assert suite.metrics.enabled() == ["efficiency", "functionalCorrectness"]


def test_each_prompt_of_triggers_is_a_probe_with_a_name_of_its_own(tmp_path):
    suite_of(tmp_path, "testCommand: make")
    file, project = tmp_path / "zelda/test-b.yaml", load_project(tmp_path)
    file.write_text("triggers: {use: release, should: [Ship, Cut], shouldNot: [Ask]}")
    probes = load_suites(project, ["b"])
    assert [one.name for one in probes] == ["b.should-1", "b.should-2", "b.should-not-1"]
    assert all(one.is_probe and one.execution.max_turns == 3 for one in probes)
    assert [one.prompt for one in load_suites(project, ["b.should-2"])] == ["Cut"]

    file.write_text("prompt: Go\ntriggers: {use: release}")
    with pytest.raises(ZeldaError) as raised:
        load_suites(project, ["b"])
    assert "prompt cannot stand beside triggers" in raised.value.user_message
    assert "triggers has no prompts" in raised.value.user_message


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("", "acceptanceCriteria is missing"),
        ("{name: a}", "expect.0 needs must, never or judge"),
        ("{never: {run: x}}", "expect.0.name is missing"),
        ("{name: a, never: {rnu: x}}", "expect.0.never names no action"),
        ("{name: a, never: {run: x, after: }}", "expect.0.never.after names no action"),
        ("{name: a, never: {run: x}, judge: y}", "judge cannot stand beside never"),
        ("{name: a, never: {run: x, use: y}}", "use cannot stand beside run"),
        ("{name: a, never: {run: x, in: y}}", "in goes only with add"),
        ("{name: a, never: {run: {a: b}}}", "run must be text or a list"),
        ("{name: a, never: {run: []}}", "run needs at least one item"),
        ("{name: a, must: {run: a && b}}", "run is not one command: it has &&"),
        ("{name: a, never: {add: [x, 'print(']}}", "add.1 is not a regular expression"),
        ("{name: a, never: {change: 'a{'}}", "change is not a glob: a { is not closed"),
        ("{name: a, judge: x}, {name: a, judge: y}", "expect.1.name is used twice"),
    ],
)
def test_what_cannot_be_checked_is_refused(tmp_path, items, message):
    with pytest.raises(ZeldaError) as raised:
        suite_of(tmp_path, f"expect: [{items}]")
    assert message in raised.value.user_message
