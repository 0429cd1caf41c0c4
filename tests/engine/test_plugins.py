"""Plugins and an organisation's servers, with the real Claude Code in a real container."""

import re

import pytest

from tests.engine.private import IMAGE, USER_IMAGE
from tests.machine import commit_all, suite, write
from tests.plugins import catalogue, enabling, marks_of, plugin, servers

pytestmark = [pytest.mark.engine, pytest.mark.flow]
PASS = [{"verdict": "pass"}]


def test_plugins_reach_a_container_that_cannot_reach_their_source(machine, podman):
    far = catalogue("far", remote="./remote") | plugin("remote", "remote/")
    far = commit_all(write(machine.folder / "far.git", far))
    files = catalogue("team", kit="./kit") | plugin("kit", "kit/")
    files |= enabling("kit@team", "remote@far", team=".", far=far.as_uri())
    files["zelda.config.yaml"] = f"execution: {{image: '{USER_IMAGE}'}}"
    project = machine.project(files | {"zelda/test-a.yaml": suite()})
    model = machine.serve(judge=PASS)

    ran = machine.zelda(project, "run", "--json")

    assert (ran.only["status"], ran.only["executionBackend"]) == ("done", "container"), ran.out
    assert set(re.findall(r"MARK_[A-Z_]+", model.heard("agent"))) == marks_of("kit", "remote")


def test_a_managed_list_of_servers_does_not_break_the_run(machine, podman):
    """Only in a container can a test put that file where Claude Code looks for it."""
    manage = "mkdir -p /etc/claude-code && cp managed.json /etc/claude-code/managed-mcp.json"
    files = {
        "zelda.config.yaml": f"execution: {{image: '{IMAGE}'}}",
        "managed.json": servers(company="MANAGED"),
        ".mcp.json": servers(own="OWN"),
        "zelda/test-a.yaml": suite(setupCommand=manage, execution={"mcpServers": []}),
        "zelda/test-b.yaml": suite(setupCommand=manage),
    }
    model = machine.serve(judge=PASS)

    without, with_own = machine.zelda(machine.project(files), "run", "--json").json["evaluations"]

    assert without["status"] == "done" and "MARK_OWN" not in model.heard()
    assert "managed-mcp.json" in with_own["error"]["message"]
