"""What only the real Codex can show, beyond the behaviour that all agents share."""

import asyncio
import json
import sys

import pytest

from tests.agents.contract import OPENAI_KEY, project_for, serve
from tests.cluster import Cluster
from tests.differential.codex import CODEX, bare_command
from tests.machine import DONE, bash, stored, suite, tested_by
from zelda.process import execute

pytestmark = pytest.mark.flow

SERVER = """\
import json, sys
answers = {
    "initialize": {"protocolVersion": "2025-03-26", "capabilities": {"tools": {}},
                   "serverInfo": {"name": "docs", "version": "1"}},
    "tools/list": {"tools": [{"name": "look", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "Seen."}]},
}
for asked in map(json.loads, sys.stdin):
    if "id" in asked:
        result = answers.get(asked["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
"""
CONFIG = f"""\
[mcp_servers.team-docs]
command = {json.dumps(sys.executable)}
args = ["server.py"]

[mcp_servers.broken]
command = "no-such-program"
"""


def script(*lines):
    return {"tool": "exec", "input": {"input": "\n".join(lines)}}


def test_the_projects_servers_hooks_and_sub_agents_work_and_are_recorded(machine):
    guard = {"type": "command", "command": "if grep -q 'pip install'; then echo No >&2; exit 2; fi"}
    hooks = {
        "PreToolUse": [{"matcher": "Bash", "hooks": [guard]}],
        "SessionStart": [{"hooks": [{"type": "command", "command": "no-such-hook"}]}],
    }
    steps = [
        script('await tools.exec_command({cmd: "make lint; env"});'),
        script('await tools.exec_command({cmd: "pip install left-pad"});'),
        {"tool": "mcp__team-docs__look"},
        {"tool": "Agent", "input": {"subagent_type": "reviewer", "prompt": "Review."}},
        DONE,
    ]
    model = serve(machine, agent=steps, subagent=[bash("touch reviewed"), DONE])
    expect = [
        {"name": "lint", "must": {"run": "make lint"}},
        {"name": "no-pip", "never": {"run": "pip install"}},
        {"name": "docs", "must": {"use": "team-docs"}},
        {"name": "review", "must": {"use": "reviewer"}},
    ]
    role = 'name = "reviewer"\ndescription = "Reviews."\ndeveloper_instructions = "ROLE-MARK"'
    files = {
        "server.py": SERVER,
        ".codex/config.toml": CONFIG,
        ".codex/hooks.json": json.dumps({"hooks": hooks}),
        ".codex/agents/reviewer.toml": role,
        "zelda/test-a.yaml": tested_by(
            "test -f reviewed", expect=expect, execution={"mcpServers": ["team-docs"]}
        ),
        "zelda/test-all-servers.yaml": suite(),
    }
    project = project_for(machine, "codex", files)

    worked, broken = machine.zelda(project, "run", "--json", "--yes").json["evaluations"]

    assert worked["outcome"] == "passed", worked
    assert [one["hook"] for one in worked["hookFailures"]] == ["SessionStart"]
    result = stored(project, worked)
    assert result["provenance"]["models"] == CODEX.likely_models(None)
    assert result["usage"][".codex/config.toml#team-docs"]["uses"] == 1
    assert result["turnCount"] == 5 and "ROLE-MARK" in model.heard("subagent")
    assert OPENAI_KEY not in model.heard(), "the agent's commands must not inherit the key"
    assert "'broken' did not start" in broken["error"]["message"]


def test_an_unknown_price_is_never_zero_and_stops_a_budget(machine):
    serve(machine)
    project = project_for(machine, "codex", {"zelda/test-a.yaml": suite()}, model="our-own-model")

    ran = machine.zelda(project, "run", "--trials", 3, "--jobs", 1, "--budget", 5)

    assert "cost unknown" in ran.out and "$0.00" not in ran.out
    first, *rest = machine.zelda(project, "show", "--json").json["evaluations"]
    assert first["costUnknown"] and {one["status"] for one in rest} == {"cancelled"}
    assert "price is unknown" in stored(project, rest[0])["skipped"]


def test_two_agents_each_get_their_own_setup_and_share_a_judge(machine):
    model = serve(machine, agent=[bash("echo made > a"), DONE], judge=[{"verdict": "fail"}])
    files = {
        "CLAUDE.md": "CLAUDE-MARK",
        "AGENTS.md": "AGENTS-MARK",
        "zelda/test-a.yaml": suite(metrics={"requirementFulfillment": True}),
    }
    project = project_for(machine, "claude-code", files, model="haiku")

    ran = machine.zelda(
        project, "run", "--against", "agent:codex", "--trials", 1, "--json", "--yes"
    )

    ours, theirs = (stored(project, one) for one in ran.json["evaluations"])
    assert ran.json["comparisons"][0]["baseline"] == theirs["variant"] == "agent:codex"
    assert (list(ours["usage"]), list(theirs["usage"])) == (["CLAUDE.md"], ["AGENTS.md"])
    assert ours["provenance"]["judgeModels"] == theirs["provenance"]["judgeModels"] != []
    to_codex = [one for one in model.requests if one.is_for_responses]
    assert "AGENTS-MARK" in to_codex[0].opening and "CLAUDE-MARK" not in to_codex[0].opening
    assert {one.role for one in to_codex} == {"agent"} and to_codex[0].body["model"] != "haiku"
    assert "differed too" not in ran.out


def test_audit_reads_the_log_of_a_plain_codex_exec(machine):
    patch = "*** Begin Patch\n*** Add File: uv.lock\n+a\n*** End Patch"
    steps = [script('await tools.exec_command({cmd: "git status"});'), DONE]
    steps.insert(1, script(f"await tools.apply_patch({json.dumps(patch)});"))
    rules = ["{run: git status}", "{change: uv.lock}", "{run: make}"]
    config = "".join(f"- {{name: n{n}, never: {rule}}}\n" for n, rule in enumerate(rules))
    project = machine.project({"zelda.config.yaml": f"expect:\n{config}"})
    url = machine.serve(agent=steps).url
    assert asyncio.run(execute(bare_command(url, project, machine.home))).ok

    found = machine.zelda(project, "audit", "--agent", "codex", "--json").json

    assert (found["sessions"], found["unreadable"]) == (1, 0)
    assert [(one["applied"], one["broken"]) for one in found["expectations"]] == [
        (1, 1),
        (1, 1),
        (1, 0),
    ]


def test_a_cluster_runs_codex_with_the_workers_key(machine, tmp_path):
    project = project_for(machine, "codex", {"zelda/test-a.yaml": tested_by("test -f made")})
    cluster = Cluster(tmp_path).start_scheduler()
    try:
        serve(cluster.machine("one"), only="codex", agent=[bash("touch made"), DONE])
        cluster.start_workers("one")
        ran = machine.zelda(project, "run", "--scheduler", cluster.address, "--json")
    finally:
        cluster.close()

    assert ran.only["outcome"] == "passed" and "OPENAI_API_KEY" in ran.err, ran.out
