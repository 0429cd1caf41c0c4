from pathlib import Path

import pytest
from pydantic import BaseModel

from zelda.config.discovery import repository_folders, repository_root
from zelda.config.loading import load_model
from zelda.config.models import RunFile
from zelda.config.project import load_project, load_suites
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError

SUITE = "prompt: Go\nacceptanceCriteria: [It works]\n"


def make(root, project="", **suites):
    (root / "zelda.config.yaml").write_text(project)
    (root / "zelda").mkdir()
    for name, text in suites.items():
        (root / f"zelda/test-{name}.yaml").write_text(SUITE + text)
    return load_project(root)


def refusal(call, *arguments):
    with pytest.raises(ZeldaError) as raised:
        call(*arguments)
    return raised.value


def test_the_project_is_found_from_below_and_the_first_name_wins(tmp_path):
    (tmp_path / "zelda.yaml").write_text("judgeModel: loser")
    make(tmp_path, "judgeModel: winner", a="")
    assert load_project(tmp_path / "zelda/test-a.yaml").config.judge_model == "winner"


def test_paths_start_at_the_project_file_or_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    project = make(tmp_path, "resultsDir: ~/runs\ntestDir: a/../b")
    assert (project.results_dir, project.test_dir) == (tmp_path / "home/runs", tmp_path / "b")


def test_no_project(tmp_path):
    assert refusal(load_project, tmp_path).code == "CONFIG_NOT_FOUND"


def test_a_wrong_backend_has_the_same_words_in_both_files(tmp_path):
    wrong = "execution:\n  backend: docker"
    in_suite = refusal(load_suites, make(tmp_path, a=wrong))
    (tmp_path / "zelda.config.yaml").write_text(wrong)
    in_project = refusal(load_project, tmp_path)

    assert (in_project.code, in_suite.code) == (
        "CONFIG_VALIDATION_FAILED",
        "SUITE_VALIDATION_FAILED",
    )
    assert in_project.message == in_suite.message
    assert in_project.message == "execution.backend must be 'container' or 'local'"
    assert "zelda.config.yaml:2:12: " in in_project.user_message


def test_a_file_that_is_not_utf_8_says_so(tmp_path):
    (tmp_path / "zelda.yml").write_bytes("\n# Größe".encode("cp1252"))
    error = refusal(load_project, tmp_path)
    assert error.code == "CONFIG_PARSE_FAILED"
    assert "zelda.yml:2:5: the file is not UTF-8" in error.user_message


def test_a_snake_case_key_has_no_effect(tmp_path):
    config = make(tmp_path, "judge_model: opus\nexecution: {max_turns: x}").config
    assert (config.judge_model, config.execution.max_turns) == ("sonnet", None)


@pytest.mark.parametrize("name", ["cart", "test-cart", "test-cart.yaml", "zelda/test-cart.yaml"])
def test_a_suite_goes_by_several_names(tmp_path, name):
    suites = load_suites(make(tmp_path, cart="", other=""), [name, "cart"], tmp_path)
    assert [suite.name for suite in suites] == ["cart"]


def test_an_unknown_suite_gets_the_nearest_name(tmp_path):
    error = refusal(load_suites, make(tmp_path, basket=""), ["baskte"])
    assert (error.code, error.user_message) == ("SUITE_NOT_FOUND", "Did you mean 'basket'?")


def test_an_empty_test_dir_has_no_suites_and_a_missing_one_is_an_error(tmp_path):
    project = make(tmp_path)
    assert load_suites(project) == []
    project.test_dir.rmdir()
    assert refusal(load_suites, project).code == "TEST_DIR_NOT_FOUND"


@pytest.mark.parametrize(
    ("project", "suite", "turns"),
    [
        ("", "", None),
        ("maxTurns: 7, taskSize: xl", "", 7),
        ("maxTurns: 7", "taskSize: medium", 25),
        ("taskSize: xl", "maxTurns: 3", 3),
        ("", "maxTurns: 3, taskSize: xl", 3),
    ],
)
def test_the_nearest_limit_on_turns_wins(tmp_path, project, suite, turns):
    (found,) = load_suites(make(tmp_path, f"execution: {{{project}}}", a=f"execution: {{{suite}}}"))
    assert found.execution.max_turns == turns


def test_a_suite_overrides_key_by_key(tmp_path):
    project = "setupCommand: a\nexecution: {backend: local}\nmetrics: {complexity: true}"
    (suite,) = load_suites(make(tmp_path, project, a="execution:\nmetrics: {toolUsage: true}"))
    assert (suite.setup_command, suite.execution.backend) == ("a", "local")
    assert suite.execution.timeout_seconds == 1800
    assert suite.metrics.enabled() == ["efficiency", "toolUsage", "complexity"]


def test_a_resolved_suite_can_be_stored_inside_another_model(tmp_path):
    class Record(BaseModel):
        suite: ResolvedSuite

    record = Record(suite=load_suites(make(tmp_path, a="coverageThreshold: 80"))[0])
    assert Record.model_validate_json(record.model_dump_json(by_alias=True)) == record


def test_a_run_file_keeps_its_date_as_text(tmp_path):
    file = tmp_path / "run.yaml"
    file.write_text(
        "id: R\ncreated_at: 2026-01-15T09:30:00Z\nstatus: pending\ntasks:\n- task_id: a"
    )
    run = load_model(file, RunFile, Code.RUN_FILE_INVALID)
    assert (run.created_at, run.tasks[0].task_id) == ("2026-01-15T09:30:00Z", "a")


def test_any_model_loads_with_errors_that_name_the_line(tmp_path):
    class Script(BaseModel):
        steps: list[int]

    file = tmp_path / "script.yaml"
    assert "cannot read" in refusal(load_model, file, Script, Code.SCRIPT_INVALID).message
    file.write_text("steps:\n  - 1\n  - two")
    error = refusal(load_model, file, Script, Code.SCRIPT_INVALID)
    assert error.code == "SCRIPT_INVALID"
    assert "script.yaml:3:5: steps.1" in error.user_message


@pytest.mark.parametrize("make_git", [Path.mkdir, Path.touch], ids=["clone", "linked worktree"])
def test_the_nearest_git_marks_the_root_of_the_repository(tmp_path, make_git):
    (tmp_path / ".git").mkdir()
    (project := tmp_path / "inner/app").mkdir(parents=True)
    make_git(tmp_path / "inner/.git")
    assert repository_root(project) == tmp_path / "inner"
    assert repository_folders(project) == [project, tmp_path / "inner"]
