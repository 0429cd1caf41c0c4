import os
import time

import pytest

from tests.flows.test_runtime import on_a_terminal
from tests.machine import DONE, bash, events, eventually, finish, git, suite, write
from tests.shells import SUITE, WORK, open_shell, shell, workspaces

pytestmark = pytest.mark.flow


@pytest.fixture
def project(machine):
    project = machine.project({"zelda/test-a.yaml": SUITE, "old": "old\n"})
    machine.serve(agent=WORK)
    assert machine.zelda(project, "run").code == 0
    return project


def test_a_shell_has_the_agents_work_and_no_key_and_keeps_the_persons(machine, project):
    first = shell(machine, project, "cat by-setup; ls; env; echo mine > by-setup")
    assert first.code == 0 and "set up\nagent\n" in first.out, first.err
    assert "\nold\n" not in first.out and "sk-ant" not in first.out

    assert shell(machine, project, "cat by-setup").out == "mine\n"


def test_the_agents_patch_alone_is_cleaned_without_a_question(machine, project):
    assert machine.zelda(project, "clean").out == "No workspaces to clean.\n"
    assert machine.zelda(project, "clean", "latest").code == 1
    shell(machine, project, "git status; git add -A")
    other = machine.project({}, "other")
    assert "No workspaces" in machine.zelda(other, "clean").out and workspaces(machine)

    assert "Removed the workspace of a-" in machine.zelda(project, "clean", "a-").out

    assert not workspaces(machine) and not list(machine.home.glob(".cache/zelda/seeds/*/*"))
    assert "agent" in shell(machine, project, "cat by-setup").out


def test_what_a_person_did_is_spared_until_they_agree(machine, project):
    remote = machine.folder / "remote"
    git(machine.folder, "init", "-q", "--bare", remote)
    push = f"git remote add origin {remote}; git push -q origin main"
    for typed, reason in [
        ("echo mine > new", "uncommitted changes"),
        ("git add -A; git commit -qm mine", "unpushed commits"),
        (f"{push}; git checkout -q --detach", "a detached head"),
        ("git checkout -q main; echo more > new; git stash -q", "stashes"),
    ]:
        shell(machine, project, typed)
        ran = machine.zelda(project, "clean")
        assert ran.code == 0 and f": it has {reason}. `zelda clean --yes`" in ran.out

    assert "Remove it?" in on_a_terminal(machine, project, "n\n", "clean")[1]
    assert workspaces(machine)
    assert on_a_terminal(machine, project, "y\n", "clean")[0] == 0 and not workspaces(machine)


def test_cleaning_runs_nothing_that_the_workspace_names(machine, project):
    ran = f"touch {machine.folder}/ran"
    settings = f"git config core.fsmonitor '{ran}'; git config filter.f.clean '{ran}'"
    shell(machine, project, f"{settings}; echo '* filter=f' > .gitattributes")

    assert "uncommitted changes" in machine.zelda(project, "clean").out
    assert "Removed" in machine.zelda(project, "clean", "--yes").out
    assert not (machine.folder / "ran").exists()


def test_an_open_shell_is_left_alone(machine, project):
    opened = open_shell(machine, project, "true")

    assert "a shell or" in machine.zelda(project, "clean", "--yes").out
    assert "A shell is open" in shell(machine, project, "").err
    assert finish(opened).code == 0 and workspaces(machine)


def test_a_live_run_is_spared_and_a_killed_one_is_cleaned(machine):
    project = machine.project({"zelda/test-a.yaml": suite()})
    machine.serve(agent=[bash("sleep 500"), DONE])
    running = machine.start(project, "run")
    eventually(lambda: "sleep 500" in events(project))

    assert "still under way" in shell(machine, project, "").err
    said = machine.zelda(project, "clean", "--yes").out.splitlines()
    assert [line.split()[0] for line in said] == ["Spared", "Spared"] and workspaces(machine)

    os.kill(int(next(project.glob(".zelda/runs/*/worker.pid")).read_text()), 9)
    finish(running)
    assert "Removed the workspace" in machine.zelda(project, "clean").out
    eventually(lambda: not machine.processes())
    assert not workspaces(machine) and list(project.glob(".zelda/runs/a-*/result.json"))


def test_the_originals_worktrees_go_unless_edited_later(machine):
    project = machine.project({"file": ""})
    folder = project / ".zelda/workspaces"
    for id in ("plain", "edited"):
        git(project, "worktree", "add", "--detach", folder / id)
        write(
            project, {f".zelda/workspaces/{id}/file": "agent", f".zelda/runs/{id}/result.json": ""}
        )
    os.utime(folder / "edited/file", (time.time() + 60,) * 2)
    (folder / "link").symlink_to(project)

    ran = machine.zelda(project, "clean")

    assert "Removed the workspace of plain" in ran.out and "Spared edited" in ran.out
    assert "plain" not in git(project, "worktree", "list") and (project / "file").exists()


@pytest.mark.parametrize("command", ["clean", "shell"])
@pytest.mark.parametrize("id", ["../..", ""])
def test_a_path_is_no_id(machine, command, id):
    project = machine.project({".zelda/workspaces/a/file": ""})

    ran = machine.zelda(project, command, id)

    assert ran.code == 2 and "is not the id" in ran.err
    assert (project / ".zelda/workspaces/a/file").exists()
