"""A session that was paid for outlives a move of the project and a full disk."""

import os
import shutil
import subprocess

import pytest

from tests.machine import (
    DONE,
    SCRIPTS,
    Ran,
    bash,
    eventually,
    finish,
    stored,
    tested_by,
)

pytestmark = pytest.mark.flow

FILES = {"zelda/test-a.yaml": tested_by("test -f made", metrics={"requirementFulfillment": False})}


def sessions(model):
    return sum(request.role == "agent" and not request.replies for request in model.requests)


def assert_kept_and_resumed(stopped, resumed, code, model):
    paid, waiting = stopped["evaluations"]
    assert [paid["error"]["code"], waiting["error"]["code"]] == [code, code]
    assert paid["costUsd"] > 0 and waiting["costUsd"] == 0
    assert [one["outcome"] for one in resumed["evaluations"]] == ["passed", "passed"]
    assert resumed["evaluations"][0]["costUsd"] == pytest.approx(paid["costUsd"])
    assert sessions(model) == 2


def test_a_project_that_is_moved_keeps_the_session_under_way(machine):
    project, begun, go = machine.project(FILES), machine.folder / "begun", machine.folder / "go"
    work = f"touch {begun}; until test -f {go}; do sleep 0.05; done; touch made"
    model = machine.serve(agent=[bash(work), DONE])
    command = machine.start(project, "run", "--trials", 2, "--jobs", 1)
    eventually(begun.exists)
    moved = project.rename(machine.folder / "moved")
    assert "was moved or removed" in " ".join(finish(command).err.split())
    go.touch()
    eventually(lambda: not machine.processes())

    stopped = machine.zelda(moved, "show", "--json").json
    assert machine.zelda(moved, "clean", "--json").json["spared"] == []
    resumed = machine.zelda(moved, "resume", "latest", "--json").json

    assert_kept_and_resumed(stopped, resumed, "RESULTS_MOVED", model)
    assert "made" in stored(moved, resumed["evaluations"][0], "changes.patch")
    assert not project.exists() and not machine.cached("rescued/*")


@pytest.mark.parametrize("cache_too", [False, True])
def test_a_full_disk_is_named_and_the_run_can_be_resumed(machine, cache_too):
    private = ["unshare", "--map-root-user", "--mount"]
    (disk := machine.folder / "disk").mkdir()
    mount = f"mount -t tmpfs -o size=16m zelda {disk}"
    if not shutil.which("unshare") or subprocess.call([*private, "sh", "-c", mount]):
        assert not os.environ.get("CI"), "CI must be able to mount a small disk."
        pytest.skip("A small disk cannot be mounted here.")
    settings = f"execution: {{backend: local}}\nresultsDir: {disk}/results"
    project = machine.project(FILES | {"zelda.config.yaml": settings})
    once, cache = machine.folder / "once", {"ZELDA_CACHE_DIR": f"{disk}/cache"} if cache_too else {}
    work = f"echo work > made; mkdir {once} && cat /dev/zero > {disk}/filler"
    model = machine.serve(agent=[bash(work), DONE])
    script = f"""{mount}
        {SCRIPTS}/zelda run --trials 2 --jobs 1 --json > ../stopped.json
        rm {disk}/filler
        {SCRIPTS}/zelda resume latest --json > ../resumed.json"""
    done = subprocess.run(
        [*private, "sh", "-c", script],
        cwd=project,
        env=machine.env | cache,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=240,
        check=False,
    )

    assert done.returncode == 0, done.stderr
    stopped, resumed = (
        Ran(0, (machine.folder / f"{name}.json").read_text(), "", "run").json
        for name in ("stopped", "resumed")
    )
    assert "No space left on device" in stopped["evaluations"][0]["error"]["message"]
    if not cache_too:
        assert_kept_and_resumed(stopped, resumed, "RESULTS_UNWRITABLE", model)
        return
    # Without room beside the workspace no diff can be taken, so that session is paid for again.
    paid = stopped["evaluations"][0]["costUsd"]
    assert [one["outcome"] for one in resumed["evaluations"]] == ["passed", "passed"]
    assert resumed["evaluations"][0]["costUsd"] > paid > 0
