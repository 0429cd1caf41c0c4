"""Each file holds a marker word; the requests show which of them reached the model."""

import json
import re
import sys

import pytest

from tests.machine import DONE, LOCAL, bash, commit_all, git, stored, suite, tested_by, write

pytestmark = pytest.mark.flow

MCP_SERVER = """\
import json, sys
for line in sys.stdin:
    call = json.loads(line)
    if "id" in call:
        result = {
            "initialize": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}},
                           "serverInfo": {"name": "s", "version": "1"}},
            "tools/list": {"tools": [{"name": sys.argv[1], "inputSchema": {"type": "object"}}]},
        }.get(call["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}), flush=True)
"""


def setup_files(mark):
    described = "---\nname: {0}\ndescription: MARK_{1}_{2}\n---\nText.\n"
    server = {"command": sys.executable, "args": ["-c", MCP_SERVER, f"MARK_{mark}_MCP"]}
    return {
        "CLAUDE.md": f"MARK_{mark}_MEMORY",
        ".claude/rules/style.md": f"MARK_{mark}_RULE",
        f".claude/skills/s{mark.lower()}/SKILL.md": described.format(
            f"s{mark.lower()}", mark, "SKILL"
        ),
        f".claude/agents/a{mark.lower()}.md": described.format(f"a{mark.lower()}", mark, "AGENT"),
        ".mcp.json": json.dumps({"mcpServers": {mark.lower(): server}}),
    }


def markers(model):
    return set(re.findall(r"MARK_[A-Z_]+", model.heard()))


def all_of(mark):
    return {f"MARK_{mark}_{kind}" for kind in ("MEMORY", "RULE", "SKILL", "AGENT", "MCP")}


def test_the_agent_gets_the_projects_set_up_and_nobody_elses(machine):
    project = machine.project(
        {**setup_files("OWN"), "zelda/test-a.yaml": suite()}, "out/p [1] (größe) 🛒"
    )
    write(machine.folder, setup_files("ABOVE") | {"AGENTS.md": "MARK_ABOVE_AGENTS"})
    write(
        machine.home,
        setup_files("USER") | {".claude/CLAUDE.md": "MARK_USER", "mine.md": "MARK_MINE"},
    )
    uncommitted = {
        "CLAUDE.md": "MARK_OWN_MEMORY MARK_EDITED @~/mine.md",
        ".claude/rules/new.md": "MARK_UNTRACKED",
        "CLAUDE.local.md": "MARK_PERSONAL",
    }
    write(project, uncommitted)
    model = machine.serve()

    ran = machine.zelda(project, "run", "--json")

    assert markers(model) == all_of("OWN") | {"MARK_EDITED", "MARK_UNTRACKED"}
    assert "MCP servers" in ran.err
    provenance = stored(project, ran.only)["provenance"]
    assert provenance["dirty"] and provenance["commit"] == git(project, "rev-parse", "HEAD")
    assert ".claude/rules/new.md" in provenance["loaded"]["instructions"]
    assert {".mcp.json#own", ".claude/skills/sown/SKILL.md"} < provenance["pieces"].keys()


def test_permissions_deny_holds_and_all_else_is_allowed(machine):
    settings = {"permissions": {"deny": ["Bash(touch forbidden*)", "Read(./secret.txt)"]}}
    project = machine.project(
        {
            ".claude/settings.json": json.dumps(settings),
            "secret.txt": "MARK_SECRET",
            "zelda/test-a.yaml": tested_by("test -f allowed && test ! -f forbidden"),
        }
    )
    read = {"tool": "Read", "input": {"file_path": "secret.txt"}}
    model = machine.serve(agent=[bash("touch forbidden"), read, bash("touch allowed"), DONE])

    assert machine.zelda(project, "run", "--json").only["outcome"] == "passed"
    assert not markers(model)


def test_a_package_keeps_its_monorepos_set_up_with_imports(machine):
    repository = write(
        machine.folder / "mono",
        {
            **setup_files("ROOT"),
            "CLAUDE.md": "MARK_ROOT_MEMORY\n@AGENTS.md\n",
            "AGENTS.md": "MARK_IMPORTED",
            "root.lock": "",
            "packages/b/CLAUDE.md": "MARK_SIBLING",
            "packages/a/CLAUDE.md": "MARK_PACKAGE",
            "packages/a/zelda.config.yaml": LOCAL,
            "packages/a/zelda/test-a.yaml": tested_by("test -f ../../root.lock -a -f made"),
        },
    )
    project = commit_all(repository) / "packages/a"
    model = machine.serve(agent=[bash("touch made"), DONE])

    evaluation = machine.zelda(project, "run", "--json").only

    assert evaluation["outcome"] == "passed"
    assert markers(model) == all_of("ROOT") | {"MARK_IMPORTED", "MARK_PACKAGE"}
    assert "b/packages/a/made" in stored(project, evaluation, "changes.patch")


def test_linked_set_up_files_arrive(machine):
    project = machine.project({"AGENTS.md": "MARK_LINKED", "zelda/test-a.yaml": suite()})
    shared = write(machine.folder / "shared-rules", {"team.md": "MARK_OUTSIDE"})
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    (project / ".claude").mkdir()
    (project / ".claude/rules").symlink_to(shared)
    model = machine.serve()

    evaluation = machine.zelda(project, "run", "--json").only

    assert markers(model) == {"MARK_LINKED", "MARK_OUTSIDE"}
    assert "AGENTS.md" in stored(project, evaluation)["provenance"]["pieces"]


def test_an_mcp_server_that_does_not_start_is_an_error_and_costs_nothing(machine):
    servers = json.dumps({"mcpServers": {"tickets": {"command": "/no/such/server"}}})
    project = machine.project({".mcp.json": servers, "zelda/test-a.yaml": suite()})
    model = machine.serve()

    ran = machine.zelda(project, "run", "--json")

    assert (ran.code, ran.only["error"]["code"]) == (2, "MCP_SERVER_FAILED")
    assert "tickets" in ran.only["error"]["message"] and not model.requests
    assert "/no/such/server" in ran.only["error"]["message"]


def test_a_scripted_run_ignores_an_endpoint_in_the_projects_settings(machine):
    real = machine.serve()
    settings = json.dumps({"env": {"ANTHROPIC_BASE_URL": real.url}})
    files = {".claude/settings.json": settings, "script.yaml": "agent: [{say: Hello}]"}
    project = machine.project({**files, "zelda/test-a.yaml": tested_by("true")})

    evaluation = machine.zelda(project, "run", "--scripted", "script.yaml", "--json").only

    assert (evaluation["outcome"], evaluation["scripted"], evaluation["costUsd"]) == (
        "passed",
        True,
        0,
    )
    assert not real.requests


def test_a_suite_chooses_among_the_mcp_servers(machine):
    servers = json.loads(setup_files("OWN")[".mcp.json"])
    servers["mcpServers"]["broken"] = {"command": "/no/such/server"}
    files = {"zelda/test-a.yaml": suite(execution={"mcpServers": ["own"]})}
    project = machine.project({".mcp.json": json.dumps(servers), **files})
    model = machine.serve()

    ran = machine.zelda(project, "run")

    assert (ran.code, markers(model)) == (0, {"MARK_OWN_MCP"}) and "broken" not in ran.err


def test_a_hook_at_the_sessions_end_still_runs(machine):
    hook = {"hooks": [{"type": "command", "command": "touch by-hook"}]}
    settings = json.dumps({"hooks": {"SessionEnd": [hook]}})
    project = machine.project(
        {".claude/settings.json": settings, "zelda/test-a.yaml": tested_by("test -f by-hook")}
    )
    machine.serve()

    assert machine.zelda(project, "run", "--json").only["outcome"] == "passed"
