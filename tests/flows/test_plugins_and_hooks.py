"""Shows with the real Claude Code what plugins, hooks, sub-agents and modes come to in a run."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.machine import DONE, bash, commit_all, stored, tested_by, write
from tests.plugins import (
    catalogue,
    delegate,
    enabling,
    hook,
    marks_of,
    plugin,
    server,
    servers,
    sub_agent,
)

pytestmark = pytest.mark.flow

SUITE = {"zelda/test-a.yaml": tested_by("true", metrics={"requirementFulfillment": False})}
KIT = catalogue("team", "tools/", kit="./kit") | plugin("kit", "tools/kit/")
HELPER = sub_agent("helper", "mcpServers:", f"  - inner: {json.dumps(server('INNER'))}")


def markers(model):
    return set(re.findall(r"MARK_[A-Z_]+", model.heard()))


def test_plugins_and_sub_agents_bring_their_servers_and_the_users_home_brings_nothing(machine):
    far = catalogue("far", remote="./remote") | plugin("remote", "remote/")
    far = commit_all(write(machine.folder / "far.git", far))
    linked = commit_all(write(machine.folder / "linked.git", plugin("linked", "")))
    files = KIT | HELPER | SUITE | {".mcp.json": servers(own="OWN")}
    files |= catalogue(
        "team", "tools/", kit="./kit", linked={"source": "url", "url": linked.as_uri()}
    )
    files |= enabling(
        "kit@team", "linked@team", "remote@far", "lost@nowhere", team="./tools", far=far.as_uri()
    )
    project = machine.project(files)
    personal = {".mcp.json": servers(own="HOME", mine="HOME"), ".claude.json": servers(u="USER")}
    write(machine.home, personal | plugin("mine", "m/") | catalogue("home", mine="./m"))
    write(machine.home, enabling("mine@home", home=str(machine.home)))
    log = machine.folder / "fetches"
    counting = f"[uploadpack]\npackObjectsHook = \"echo >> '{log}';\"\n"
    write(machine.home, {".gitconfig": counting})
    model = machine.serve(agent=[delegate("helper"), DONE], subagent=[DONE])

    ran = machine.zelda(project, "run", "--trials", 2, "--json")

    assert [one["outcome"] for one in ran.json["evaluations"]] == ["passed"] * 2, ran.out
    assert markers(model) == marks_of("kit", "linked", "remote") | {
        "MARK_OWN_MCP",
        "MARK_INNER_MCP",
    }
    assert all("MARK_REMOTE_SKILL" in r.opening for r in model.requests if r.role == "agent")
    assert len(log.read_text().splitlines()) == 2  # There is one for each repository.
    said = " ".join(ran.err.split())
    for words in ("plugin lost@nowhere", "remote@far (file:", "plugin:kit:own (sh)", "inner (sh)"):
        assert words in said
    loaded = stored(project, ran.json["evaluations"][0])["provenance"]["loaded"]
    assert sorted(loaded["plugins"]) == ["kit@team", "linked@team", "remote@far"]
    assert not (machine.home / ".claude/plugins").exists() and not machine.cached("seeds/*/*")


def test_an_edit_of_a_plugin_is_a_change_of_the_set_up(machine):
    quiet = tested_by("true", execution={"mcpServers": []})
    project = machine.project(
        KIT | HELPER | enabling("kit@team", team="./tools") | {"zelda/test-a.yaml": quiet}
    )
    write(project, {"tools/kit/hooks/word": "MARK_EDITED"})
    model = machine.serve(judge=[{"verdict": "pass"}])

    ran = machine.zelda(project, "run", "--against", "HEAD", "--trials", 1, "--yes")

    heard = {frozenset(re.findall(r"MARK_\w+", r.opening)) for r in model.requests}
    assert heard - {frozenset()} == {
        frozenset({"MARK_KIT_SKILL", "MARK_EDITED"}),
        frozenset({"MARK_KIT_SKILL", "MARK_KIT_HOOK"}),
    }
    assert "leaves out the servers of plugins and sub-agents" in " ".join(ran.err.split())


def test_a_plugin_that_cannot_be_installed_is_an_error_and_costs_nothing(machine):
    project = machine.project(SUITE | enabling("a@far", far=(machine.folder / "no.git").as_uri()))
    model = machine.serve()

    error = machine.zelda(project, "run", "--json").only["error"]

    assert error["code"] == "PLUGIN_FAILED" and not model.requests
    assert "a@far" in error["message"] and "no.git" in error["message"]


def test_a_plugin_that_claude_code_refuses_is_an_error(machine):
    broken = {"tools/kit/.claude-plugin/plugin.json": '{"name": 5'}
    project = machine.project(SUITE | KIT | broken | enabling("kit@team", team="./tools"))
    machine.serve()

    error = machine.zelda(project, "run", "--json").only["error"]

    assert error["code"] == "PLUGIN_FAILED" and "kit@team" in error["message"]


def test_hooks_that_fail_are_recorded_and_shown_and_one_that_refuses_is_not(machine):
    hooks = {
        "SessionStart": [hook("/no/such/program")],
        "PreToolUse": [hook("./check.sh")],
        "PostToolUse": [hook("echo Format it >&2; exit 2")],
        "Stop": [hook("sleep 30", timeout=1)],
    }
    files = {".claude/settings.json": json.dumps({"hooks": hooks}), "check.sh": "true"}
    project = machine.project(SUITE | files)
    machine.serve(agent=[bash("true"), bash("true"), DONE])

    evaluation = machine.zelda(project, "run", "--json").only

    found = {one["hook"]: (one["cause"], one["times"]) for one in evaluation["hookFailures"]}
    assert found.keys() == {"SessionStart:startup", "PreToolUse:Bash", "Stop"}
    assert "/no/such/program" in found["SessionStart:startup"][0]
    assert "exit code 126" in found["PreToolUse:Bash"][0] and found["PreToolUse:Bash"][1] == 2
    assert found["Stop"] == ("it ran out of time", 1) and evaluation["outcome"] == "passed"
    shown = " ".join(machine.zelda(project, "show", evaluation["id"]).out.split())
    assert "A hook on PreToolUse:Bash failed 2 times: exit code 126" in shown


def test_the_settings_mode_and_effort_are_obeyed_and_a_personal_effort_is_named(machine):
    settings = {"permissions": {"defaultMode": "plan"}, "env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"}}
    files = {".claude/settings.json": json.dumps(settings)}
    project = machine.project(files | {"zelda/test-a.yaml": tested_by("test -f made")})
    steps = [{"tool": "ExitPlanMode"}, bash("touch made"), DONE]
    model = machine.serve(agent=steps, judge=[{"verdict": "pass"}])
    machine.env["CLAUDE_CODE_EFFORT_LEVEL"] = "high"

    ran = machine.zelda(project, "run", "--json")

    first = model.requests[0]
    assert "Plan mode is active" in first.opening and first.body["output_config"]["effort"] == "low"
    assert "approved" in model.heard() and ran.only["outcome"] == "passed"
    assert "your CLAUDE_CODE_EFFORT_LEVEL" in " ".join(ran.err.split())


def test_a_sub_agents_worktree_is_neither_in_the_diff_nor_before_the_tests(machine):
    files = {"zelda/test-a.yaml": tested_by("test ! -e .claude/worktrees"), "code.py": ""}
    project = machine.project(files | sub_agent("helper", "isolation: worktree"))
    take = bash("cp .claude/worktrees/*/made taken")
    machine.serve(
        agent=[delegate("helper"), take, DONE],
        subagent=[bash("echo x > made"), DONE],
        judge=[{"verdict": "pass"}],
    )

    evaluation = machine.zelda(project, "run", "--json").only

    patch = stored(project, evaluation, "changes.patch")
    assert re.findall(r"(?m)^diff --git a/(\S+)", patch) == ["taken"]
    assert evaluation["outcome"] == "passed"


class AsksForASignIn(BaseHTTPRequestHandler):
    """Offers just enough of OAuth that Claude Code would next open a browser."""

    def do_GET(self):
        here = f"http://127.0.0.1:{self.server.server_port}"
        if "oauth-authorization-server" not in self.path:
            return self.answer(404, {})
        endpoints = {
            f"{n}_endpoint": f"{here}/{n}" for n in ("authorization", "token", "registration")
        }
        return self.answer(200, {"issuer": here, "response_types_supported": ["code"], **endpoints})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/registration":
            return self.answer(201, {**json.loads(body), "client_id": "zelda"})
        return self.answer(401, {"error": "invalid_token"})

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("www-authenticate", "Bearer")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def test_a_server_that_needs_oauth_costs_nothing_and_the_remedy_lists_the_others(machine):
    guarded = machine.stack.enter_context(HTTPServer(("127.0.0.1", 0), AsksForASignIn))
    threading.Thread(target=guarded.serve_forever, args=(0.02,), daemon=True).start()
    machine.stack.callback(guarded.shutdown)
    tickets = {"type": "http", "url": f"http://127.0.0.1:{guarded.server_port}/mcp"}
    listed = json.dumps({"mcpServers": {"tickets": tickets, "docs": server("DOCS")}})
    project = machine.project(SUITE | {".mcp.json": listed})
    model = machine.serve()

    error = machine.zelda(project, "run", "--json").only["error"]

    assert "'tickets'" in error["message"] and "OAuth" in error["message"] and not model.requests
    assert "set execution.mcpServers to [docs]" in error["userMessage"]
