"""Containers on the workers of a Dask cluster, for a client that has no engine."""

import contextlib

import pytest

from tests.cluster import Cluster
from tests.engine.private import IMAGE
from tests.machine import DONE, bash, events, eventually, finish, tested_by
from zelda.workspace.places import project_key

pytestmark = [pytest.mark.engine, pytest.mark.flow]


def test_a_killed_worker_leaves_no_container(machine, podman, tmp_path):
    files = {
        "zelda.config.yaml": f"execution: {{image: '{IMAGE}'}}",
        "zelda/test-a.yaml": tested_by("test -f made"),
    }
    project = machine.project(files)
    machine.stand_in("podman", "exit 1")
    with contextlib.closing(Cluster(tmp_path)) as cluster:
        for name, step in [("one", "sleep 500"), ("two", "touch made")]:
            cluster.machine(name).stand_in("podman", f'exec {podman.program} "$@"')
            cluster.machine(name).serve(agent=[bash(step), DONE])
        cluster.start_scheduler().start_workers("one")

        running = machine.start(project, "run", "--scheduler", cluster.address, "--json")
        eventually(lambda: "sleep 500" in events(project))
        (site,) = cluster.machine("one").home.glob(".cache/zelda/sites/*")
        label = f"zelda.project={project_key(site)}"
        assert podman.holding(label)
        cluster.start_workers("two").processes["one"].kill()
        ran = finish(running)

        assert (ran.only["outcome"], ran.only["executionBackend"]) == ("passed", "container")
        assert "tls://" in ran.err
        eventually(lambda: not podman.holding(label) and not cluster.leftovers("one"))
