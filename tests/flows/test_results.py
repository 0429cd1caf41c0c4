import json
import os
import shutil

import pytest

from tests.conformance import CONFORMANCE
from tests.machine import DONE, LOCAL, bash, commit_all, git, suite, tested_by, write

pytestmark = pytest.mark.flow
LINES = "".join(f"line {number}\n" for number in range(30))


def test_apply_is_all_or_nothing_and_keeps_the_users_edits(machine):
    files = {
        "zelda.config.yaml": LOCAL,
        "zelda/test-a.yaml": suite(),
        "a": LINES,
        "old": "o\n" * 9,
        "gone": "g",
        "run": "",
    }
    project = write(machine.folder / "without git", files)
    work = r"sed -i 's/line 1$/theirs/' a; mv old new; rm gone; chmod +x run; printf '\0\1' > bin"
    machine.serve(agent=[bash(work), DONE])
    machine.zelda(project, "run")

    write(project, {"a": LINES.replace("line 1\n", "mine\n")})
    refused = machine.zelda(project, "apply", "latest")
    assert refused.code == 2 and "APPLY_FAILED" in refused.err and not (project / "bin").exists()

    write(project, {"a": LINES + "mine\n"})
    assert "Would apply 5 files" in machine.zelda(project, "apply", "a-", "-n").out
    assert not (project / "bin").exists()
    assert machine.zelda(project, "apply", "RUN").code == 0
    assert (project / "a").read_text() == LINES.replace("line 1\n", "theirs\n") + "mine\n"
    assert (project / "bin").read_bytes() == b"\0\1" and os.access(project / "run", os.X_OK)
    assert [(project / name).exists() for name in ("old", "new", "gone")] == [False, True, False]
    assert "already" in machine.zelda(project, "apply", "latest").err


def test_apply_never_writes_outside_the_project(machine):
    files = {"p/zelda.config.yaml": LOCAL, "p/zelda/test-a.yaml": suite()}
    repository = commit_all(write(machine.folder / "mono", files))
    machine.serve(agent=[bash("touch inside ../outside"), DONE])
    machine.zelda(repository / "p", "run")

    assert "outside the project" in machine.zelda(repository / "p", "apply", "latest").err
    assert git(repository, "status", "--porcelain") == ""


def test_compare_names_what_differed_and_control_codes_stay_text(machine):
    project = machine.project(
        {
            "zelda/test-a.yaml": tested_by(r"printf '\033]0;title\007'; false"),
            "CLAUDE.md": "# A\na\n# B\nb",
        }
    )
    machine.serve(agent=[{"say": "\x1b[2Jgone [red]x[/red]"}])
    first = machine.zelda(project, "run", "--json").only["id"]
    write(project, {"CLAUDE.md": "# A\nchanged\n# B\nb"})
    machine.zelda(project, "run")

    pair = machine.zelda(project, "compare", first, "latest", "--json").json
    assert (pair["pieces"], pair["warnings"]) == ({"CLAUDE.md#A": "changed"}, [])
    shown = machine.zelda(project, "show", "--transcript").out
    assert "\x1b" not in shown and r"\x1b[2Jgone [red]" in shown and r"\x1b]0;title" in shown


def test_the_originals_results_open_and_a_damaged_one_hides_none(machine):
    project = machine.project({})
    shutil.copytree(CONFORMANCE / "results", project / ".zelda/runs")
    write(project, {".zelda/runs/torn/result.json": '{"id": '})

    listed = machine.zelda(project, "list", "--json")

    outcomes = {e["suite"]: e["outcome"] for e in listed.json["evaluations"]}
    assert outcomes == {"basket": "failed", "legacy": "failed", "readme": "ungraded"}
    assert (
        listed.code == 0 and "torn" in listed.err and "66.7" in machine.zelda(project, "list").out
    )
    for name in outcomes:
        assert machine.zelda(project, "show", name, "--transcript", "--diff").code == 0
    assert "+17" in machine.zelda(project, "compare", "legacy", "basket").out
    assert machine.zelda(project, "compare", "legacy", "nothing").code == 1


@pytest.mark.parametrize("in_git", [True, False])
def test_a_result_of_the_original_is_applied_from_its_workspace(machine, in_git):
    project = write(machine.folder / "p", {"zelda.yaml": "", "a": "old\n", "b": "kept\n"})
    workspace = project / ".zelda/workspaces/old-1"
    if in_git:
        git(commit_all(project), "worktree", "add", "-q", "--detach", str(workspace))
    write(workspace, {"a": "new\n", "added": "1\n"})
    result = {"id": "old-1", "timestamp": "2999-01-01T00:00:00.000Z", "testSuite": {"name": "old"}}
    write(project, {".zelda/runs/old-1/result.json": json.dumps(result)})

    assert machine.zelda(project, "apply", "old-1").code == 0
    assert [(project / name).read_text() for name in ("a", "added", "b")] == [
        "new\n",
        "1\n",
        "kept\n",
    ]


@pytest.mark.parametrize("command", ["show", "apply", "rescore"])
def test_a_path_is_no_id(machine, command):
    ran = machine.zelda(machine.project({}), command, "../..")
    assert ran.code == 2 and "ID_INVALID" in ran.err
