"""`zelda shell` and `zelda clean` with a real engine."""

import json
import os

import pytest

from tests.engine.private import IMAGE, USER_IMAGE
from tests.engine.test_isolation import WAITING, left_of, project_on
from tests.machine import DONE, bash, events, eventually, finish, suite
from tests.shells import SUITE, WORK, open_shell, shell, workspaces
from zelda.workspace.places import project_key

pytestmark = [pytest.mark.engine, pytest.mark.flow]


def test_a_shell_in_a_container_keeps_the_persons_work_even_when_killed(machine, podman):
    project = project_on(machine, USER_IMAGE, {"zelda/test-a.yaml": SUITE, "old": "old\n"})
    machine.serve(agent=WORK)
    assert machine.zelda(project, "run").code == 0

    first = shell(
        machine, project, "cat by-setup; ls; env; echo mine > by-setup; git commit -qam C1"
    )
    assert "set up\nagent\n" in first.out and "PWD=/workspace/project" in first.out, first.err
    assert "\nold\n" not in first.out and "sk-ant" not in first.out
    assert not left_of(project, podman)

    opened = open_shell(machine, project, "echo later >> by-setup")
    assert "a shell or" in machine.zelda(project, "clean", "--yes").out
    assert left_of(project, podman)
    opened.kill()
    opened.wait()

    again = shell(machine, project, "cat by-setup; git log -1 --format=%s")
    assert again.out == "mine\nlater\nC1\n", again.err
    assert "unpushed commits" in machine.zelda(project, "clean").out
    assert machine.zelda(project, "clean", "--yes").code == 0
    assert not workspaces(machine) and not left_of(project, podman)


def test_clean_finds_a_killed_runs_strays_by_label(machine, podman):
    project = project_on(machine, IMAGE, {"zelda/test-a.yaml": suite()})
    machine.serve(agent=WAITING)
    running = machine.start(project, "run")
    eventually(lambda: "sleep 500" in events(project))
    assert "under way" in machine.zelda(project, "clean").out and left_of(project, podman)

    os.kill(int(next(project.glob(".zelda/runs/*/worker.pid")).read_text()), 9)
    finish(running)
    for kind in ("volume", "network"):
        podman(kind, "create", "--label", f"zelda.project={project_key(project)}", f"stray-{kind}")
    podman("volume", "create", "--label", "zelda.project=another", "theirs")
    ran = machine.zelda(project, "clean")

    assert ran.code == 0 and not left_of(project, podman) and not workspaces(machine), ran.err
    assert podman.holding("zelda.project=another") == ["theirs"]


def test_a_reopened_devcontainer_ignores_what_the_agent_made_of_its_file(machine, devcontainer):
    file = ".devcontainer/devcontainer.json"
    edited = json.dumps({"image": IMAGE, "initializeCommand": f"touch {machine.folder}/ran"})
    files = {"zelda.config.yaml": "execution: {devcontainer: true}", "zelda/test-a.yaml": suite()}
    project = machine.project(files | {file: json.dumps({"image": IMAGE})})
    machine.serve(agent=[bash(f"echo '{edited}' > {file}"), DONE])
    assert machine.zelda(project, "run").code == 0

    assert shell(machine, project, "echo mine > new").code == 0
    again = shell(machine, project, f"cat new {file}")

    assert again.out == f"mine\n{edited}\n", again.err
    assert not (machine.folder / "ran").exists()
