"""`zelda check` and `zelda config` through the installed command."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from zelda.commands.check import findings_for
from zelda.config.project import load_project

pytestmark = pytest.mark.flow

SUITE = "prompt: Go\nacceptanceCriteria: [It works]\n"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "zelda").mkdir()
    (tmp_path / "zelda.config.yaml").write_text("execution:\n  taskSize: small\n")
    (tmp_path / "zelda/test-a.yaml").write_text(SUITE)
    return tmp_path


def zelda(cwd, *arguments):
    command = [Path(sys.executable).with_name("zelda"), *arguments]
    environment = {"HOME": str(cwd), "PYTHONUTF8": "1"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout


def test_a_clean_project(root):
    assert zelda(root, "check") == (0, "No problems found.\n")


def test_an_error_shows_its_line_with_carets(root):
    (root / "zelda.config.yaml").write_text("execution:\n  backend: docker\n")
    assert zelda(root, "check") == (
        1,
        "zelda.config.yaml:2:12: error: execution.backend must be 'container' or 'local'\n"
        "    backend: docker\n"
        "             ^^^^^^\n"
        "  Use 'container'. Zelda finds Docker or Podman by itself.\n"
        "1 error.\n",
    )


def test_carets_line_up_after_wide_characters_and_control_codes_are_inert(root):
    (root / "zelda.config.yaml").write_text("{judgeModel: 買\x1bc, x: 1}", encoding="utf-8")
    code, output = zelda(root, "check")
    assert code == 0
    assert output.splitlines()[1:3] == ["  {judgeModel: 買\\x1bc, x: 1}", " " * 24 + "^"]


def test_json_covers_suites_beside_a_faulty_project_file(root):
    (root / "zelda.config.yaml").write_text("judgeModel: 4")
    (root / "zelda/test-a.yaml").write_text("prompt: Go\nacceptanceCriteria: [a, 2]")
    code, output = zelda(root / "zelda", "check", "--json")
    keys = ("file", "line", "column", "severity", "code", "path")
    assert code == 1
    assert [[found[key] for key in keys] for found in json.loads(output)["findings"]] == [
        ["../zelda.config.yaml", 1, 13, "error", "CONFIG_VALIDATION_FAILED", "judgeModel"],
        ["test-a.yaml", 2, 25, "error", "SUITE_VALIDATION_FAILED", "acceptanceCriteria.1"],
    ]


def test_only_the_files_named_are_checked(root):
    (root / "zelda/test-broken.yaml").touch()
    assert zelda(root, "check", "zelda/test-a.yaml")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["check", "absent.yaml"], "FILE_ACCESS_FAILED"),
        (["check", "other.yaml"], "INVALID_ARGUMENT"),
        (["config", "absent"], "SUITE_NOT_FOUND"),
    ],
)
def test_a_wrong_argument_is_a_coded_error(root, arguments, error):
    (root / "other.yaml").touch()
    code, output = zelda(root, *arguments, "--json")
    assert (code, json.loads(output)["error"]["code"]) == (2, error)


def test_config_shows_the_resolved_suite(root):
    assert json.loads(zelda(root, "config", "a", "--json")[1])["execution"]["maxTurns"] == 10
    assert "  maxTurns: 10\n" in zelda(root, "config", "test-a")[1]


def test_a_run_hears_only_about_its_own_suites(root):
    for name in ("a", "b"):
        (root / f"zelda/test-{name}.yaml").write_text(SUITE + "colour: red")
    found = findings_for(load_project(root), ["b"])
    assert [(each.file.name, each.severity) for each in found] == [("test-b.yaml", "warning")]


def test_a_set_up_needs_no_project_and_fails_only_a_strict_check(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/CLAUDE.md").write_text("See @docs/a.md.\n")
    code, output = zelda(tmp_path, "check", "shop/CLAUDE.md")
    assert code == 0
    assert output.startswith("shop/CLAUDE.md:1:6: warning: this file imports docs/a.md, which")
    assert zelda(tmp_path, "check", "shop", "--strict") == (1, output)
