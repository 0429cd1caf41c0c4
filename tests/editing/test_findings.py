import pytest

from tests.editing.screen import PROJECT_FILE, RUN_FILE, SUITE, SUITE_FILE
from zelda.editing.sources import identify

BACKEND = "execution.backend must be 'container' or 'local'"


@pytest.mark.parametrize(
    ("text", "marked", "message"),
    [
        ("execution:\n  backend: docker", "docker", BACKEND),
        ("execution:\n  backend: 5", "5", BACKEND),
        ("execution:\n  backend:", "backend", BACKEND),
        ("# 🛒\u2028\nexecution: {model: 買い物, backend: x}", "x", BACKEND),
        (
            "execution: {maxTurns: -1.5}",
            "-1.5",
            "execution.maxTurns must be a whole number above 0",
        ),
        ("coverageThreshold: 101", "101", "coverageThreshold must be a number from 0 to 100"),
        ("metrics:\n  - a\n  - b", "metrics", "metrics must be a mapping of keys to values"),
        ("staticAnalysis:\n  -\n  - a", "-", "staticAnalysis.0 needs a value"),
        ("testCommand:\nbuildCommand: make", "testCommand", "testCommand needs a value"),
        ("colour: red", "colour", "unknown key colour is ignored"),
        ("prompt: Again", "prompt", "prompt is set twice"),
        ("execution:\n\tmodel: a", "\t", "YAML does not allow a tab here"),
        ("testCommand: 'open\n", "'open", "this quote is never closed"),
        ("staticAnalysis:\n  - a: b: c", ":", "unexpected ':'"),
    ],
)
def test_a_mistake_is_marked_once_and_narrowly(screen, text, marked, message):
    assert screen.underlined(SUITE + text, SUITE_FILE) == [(marked, message)]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("execution: {backend: podman}", "execution: {backend: container}"),
        ("execution: {taskSize: XL}", "execution: {taskSize: xl}"),
        ("execution: {maxTurns: '10'}", "execution: {maxTurns: 10}"),
        ("metrics:\n  efficiency: off", "metrics:\n  efficiency: false"),
        ("test_command: make", "testCommand: make"),
        ("staticAnalysis:\n  - Returns: 404", 'staticAnalysis:\n  - "Returns: 404"'),
    ],
)
def test_a_fix_removes_its_finding(screen, wrong, right):
    assert screen.fixed(SUITE + wrong, SUITE_FILE) == SUITE + right
    assert screen.findings(SUITE + right, SUITE_FILE) == []


@pytest.mark.parametrize("text", ["", "# later\n"])
def test_an_empty_suite_lacks_its_two_keys(screen, text):
    messages = {finding.message for finding in screen.findings(text, SUITE_FILE)}
    assert messages == {"prompt is missing", "acceptanceCriteria is missing"}


def test_mistakes_above_a_syntax_error_still_show(screen):
    found = screen.findings("execution:\n  backend: x\nprompt: 'open", SUITE_FILE)
    assert [each.code for each in found] == ["SUITE_VALIDATION_FAILED", "SUITE_PARSE_FAILED"]


def test_a_run_file_is_checked_against_its_own_schema(screen):
    text = "id: a\ncreated_at: 2026-01-15\nstatus: pending\ntasks:\n  - task_id: 7"
    assert screen.underlined(text, RUN_FILE) == [("7", "tasks.0.task_id must be text")]


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        ("nowhere", "does not exist"),
        ("~nobody-has-this-name/box", "does not exist"),
        ("zelda", "is a folder"),
        (PROJECT_FILE, "is not executable"),
    ],
)
def test_an_unusable_agentbox_path_is_explained(screen, path, fault):
    found = screen.underlined(f"execution:\n  agentboxPath: {path}")
    assert found == [(path, f"Configured agentboxPath {fault}: {path}")]


def test_agentbox_is_never_started(screen):
    program = screen.root / "box"
    program.write_text(f"#!/bin/sh\ntouch '{screen.root}/started'\n")
    program.chmod(0o755)
    assert screen.findings("execution:\n  agentboxPath: box") == []
    assert not (screen.root / "started").exists()


@pytest.mark.parametrize(("backend", "severity"), [("container", "error"), ("local", "warning")])
def test_agentbox_matters_only_to_containers(screen, backend, severity):
    screen.open(f"execution: {{backend: {backend}, maxTurns: wrong}}", PROJECT_FILE)
    (finding,) = screen.findings(SUITE + "execution: {agentboxPath: nowhere}", SUITE_FILE)
    assert finding.severity == severity


def test_a_second_project_file_is_told_that_it_is_ignored(screen):
    (finding,) = screen.findings("judgeModel: opus", "zelda.yaml")
    assert (finding.code, finding.severity) == ("FILE_SHADOWED", "warning")


def test_a_missing_test_dir_is_marked(screen):
    assert screen.underlined("testDir: evals") == [
        ("evals", "the folder for suites does not exist: evals")
    ]


@pytest.mark.parametrize("file", [".github/workflows/test-ci.yaml", "run.yaml", "zelda/notes.yaml"])
def test_other_yaml_files_are_not_ours(screen, file):
    assert identify(screen.root / file) is None


def test_a_faulty_project_file_still_names_its_suites(screen):
    screen.open("testDir: evals\njudgeModel: 4\nsetupPaths: [1, 2]", PROJECT_FILE)
    assert identify(screen.root / "evals/test-a.yml").kind.name == "suite"


def test_a_flood_of_warnings_is_cut_short_and_hides_no_error(screen):
    text = "".join(f"key{number}: 1\n" for number in range(1000)) + "judgeModel: 4"
    assert [found.severity for found in screen.findings(text)] == ["warning"] * 200 + ["error"]
