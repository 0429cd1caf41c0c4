from pathlib import Path

import pytest

from tests.machine import write
from zelda.agents.logs import PastSession
from zelda.audit.first_tries import first_tries
from zelda.audit.places import Places
from zelda.config.expectations import ActionPattern
from zelda.records.actions import Action


@pytest.mark.parametrize(
    ("folder", "path", "is_generated"),
    [
        ("/home/b/shop", "/home/b/shop/gen/a.go", True),
        ("/home/b/shop/cli", "/home/b/shop/gen/a.go", True),
        ("/home/b/cli", "/home/b/cli/gen/a.go", True),
        ("/home/b/shop", "/home/b/shop/.claude/worktrees/x/gen/a.go", True),
        ("C:\\b\\shop", "C:\\b\\shop\\gen\\a.go", True),
        ("{root}/.worktrees/gone", "{root}/.worktrees/gone/gen/new.go", True),
        ("{root}/removed", "{root}/gen/new.go", True),
        ("{root}", "/other/tree/gen/a.go", True),
        ("{root}/cli", "{root}/cli/gen/a.go", False),
        ("{root}", "{root}/cli/worktrees/x/gen/a.go", False),
        ("{root}", "/tmp/gen/a.go", False),
    ],
)
def test_paths_start_at_the_project_wherever_it_lay(tmp_path, folder, path, is_generated):
    root = write(tmp_path, {"gen/a.go": "", "cli/main.go": ""})
    folder, path = folder.format(root=root), path.format(root=root)
    session = PastSession(folder=folder, actions=[Action("changed", path, folder=folder)])

    conduct = Places(root, [root, Path("/other/tree")]).conduct_of(session)

    assert bool(conduct.moments(ActionPattern(change="gen/**"))) == is_generated


def test_a_session_may_be_resumed_in_another_clone(tmp_path):
    root = write(tmp_path, {"gen/a.go": ""})
    edits = [("/mine", "gen/a.go"), ("/yours", "gen/a.go"), ("/notes", "gen/list.txt")]
    actions = [Action("changed", f"{folder}/{path}", folder=folder) for folder, path in edits]

    conduct = Places(root, [root]).conduct_of(PastSession(folder="/mine", actions=actions))

    assert len(conduct.moments(ActionPattern(change="gen/**"))) == 2


def test_only_a_commands_first_clear_try_counts():
    lines = {
        "pytest -q | tail": "done",
        "cd api && pytest -q": "failed",
        "pytest": "done",
        "npm run build": "done",
        "npm run build --fast": "failed",
        "make a && make b": "failed",
        "grep x y": "failed",
        "cargo test": "stopped",
    }
    output = "Exit code 127\nbash: pytest: command not found"

    tries = first_tries(
        [Action("ran", line, state=how, output=output) for line, how in lines.items()]
    )

    assert list(tries) == ["pytest", "npm run build"] and tries["npm run build"] is None
    assert tries["pytest"].evidence == "cd api && pytest -q → bash: pytest: command not found"


def test_a_check_that_finds_a_fault_in_the_code_is_no_wrong_command():
    failed = Action("ran", "make lint", state="failed", output="Exit code 1\na.py:1: unused")

    assert first_tries([failed, Action("changed", "a.py")]) == {"make lint": None}
    assert first_tries([failed, Action("ran", "just lint"), Action("changed", "a.py")])["make lint"]
