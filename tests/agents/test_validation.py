"""What Claude Code drops from its JSON files, by our rules and by its own word."""

import json
import subprocess
from pathlib import Path

import claude_agent_sdk
import pytest

from tests.machine import write
from zelda.agents.claude_code.validation.files import config_findings
from zelda.agents.claude_code.validation.hooks import EVENTS
from zelda.agents.claude_code.validation.settings import SETTINGS as SHAPE
from zelda.yamldoc.finding import dotted, edited

SETTINGS, SERVERS = ".claude/settings.json", ".mcp.json"
TRUE = {"type": "command", "command": "true"}
URL = "http://127.0.0.1:9/"


def findings(root, path, value):
    text = value if isinstance(value, str) else json.dumps(value)
    return config_findings(path, text, root, lambda p: p.startswith("dist/"))


def hook(entry, event="PostToolUse", **group):
    return {"hooks": {event: [{"hooks": [entry], **group}]}}


# Each has what it costs: the whole file, a part of it, or nothing.
CASES = [
    ("file", '// Ours\n{"model": "x"}'),
    ("file", {"permissions": {"deny": "Bash", "defaultMode": "yolo"}}),
    ("file", hook({"command": "true"}, "PreToolUse")),
    ("file", {"PreToolUse": [{"hooks": [TRUE]}]}),
    ("part", hook(TRUE | {"timeout": "5"}) | {"permissions": {"deny": ["bash", "Read(", 3]}}),
    ("part", {"hooks": {"PostEdit": [{"hooks": [TRUE]}], "Stop": [TRUE]}}),
    ("nothing", {"hooks": {e: [{"hooks": [TRUE]}] for e in EVENTS}, "env": {"A": 1}, "//": 1}),
]
DROPPED_SERVERS = {
    "args-as-text": {"command": "true", "args": "server.py out"},
    "number-in-args": {"command": "true", "args": [8080]},
    "number-in-env": {"command": "true", "env": {"PORT": 1}},
    "no-type": {"url": URL},
    "other-type": {"type": "streamableHttp", "url": URL},
    "no-url": {"type": "sse"},
    "empty": {"command": ""},
    "text": "true",
    "workspace": {"command": "true"},
}
KEPT_SERVERS = {
    "local": {"command": "true", "args": ["${UNSET}"], "disabled": True},
    "remote": {"type": "streamable-http", "url": URL},
}


@pytest.mark.parametrize(("cost", "value"), CASES)
def test_a_finding_says_whether_the_whole_file_is_lost(tmp_path, cost, value):
    costs = {
        "file" if "whole file" in f.message else "part" for f in findings(tmp_path, SETTINGS, value)
    }
    assert costs == {cost} - {"nothing"}


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            SETTINGS,
            '\ufeff{"includeCoAuthoredBy": "false"}',
            '\ufeff{"includeCoAuthoredBy": false}',
        ),
        (SETTINGS, '{"cleanupPeriodDays": "30"}', '{"cleanupPeriodDays": 30}'),
        (
            SETTINGS,
            json.dumps(hook(TRUE, matcher="edit|write")),
            json.dumps(hook(TRUE, matcher="Edit|Write")),
        ),
        (
            SERVERS,
            '{"mcpServers": {"a": {"command": "x", "args": "serve out"}}}',
            '{"mcpServers": {"a": {"command": "x", "args": ["serve", "out"]}}}',
        ),
    ],
)
def test_a_value_of_the_wrong_type_has_a_fix(tmp_path, path, before, after):
    (found,) = findings(tmp_path, path, before)
    assert edited(before, found.fix.edits) == after


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ('"$CLAUDE_PROJECT_DIR"/hooks/gone.sh', "there is no file hooks/gone.sh"),
        ("cd hooks && A=1 uv run gone.py", "there is no file hooks/gone.py"),
        ("cat | hooks/plain.sh", "hooks/plain.sh is not executable"),
        ("hooks/crlf.sh", "the #! line of hooks/crlf.sh ends in CRLF"),
        ("node /Users/nobody-here/a.js", "/Users/nobody-here/a.js is not on this machine"),
        ("bash ${CLAUDE_PROJECT_DIR}/hooks/plain.sh", None),
        ("hooks/good.sh > out/log.txt", None),
        ("[ -x hooks/gone.sh ] && hooks/gone.sh", None),
        ("node dist/hook.js", None),
        ("$HOME/bin/notify; prettier --write 'a", None),
    ],
)
def test_a_hook_whose_script_cannot_start_is_found_without_running_it(tmp_path, command, problem):
    script = f"#!/bin/sh\ntouch {tmp_path}/ran\n"
    write(tmp_path / "hooks", {"plain.sh": script, "good.sh": script, "crlf.sh": "#!/bin/sh\r\n"})
    for name in ("good.sh", "crlf.sh"):
        (tmp_path / "hooks" / name).chmod(0o755)
    found = findings(tmp_path, SETTINGS, hook(TRUE | {"command": command}))
    assert [f.message for f in found] == ([f"the hook cannot start: {problem}"] if problem else [])
    assert not (tmp_path / "ran").exists()


def ask_claude_code(machine, files, question):
    program = Path(claude_agent_sdk.__file__).parent / "_bundled/claude"
    streams = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
    request = {"type": "control_request", "request_id": "1", "request": {"subtype": question}}
    texts = {name: v if isinstance(v, str) else json.dumps(v) for name, v in files.items()}
    done = subprocess.run(
        [program, "-p", *streams],
        cwd=write(machine.folder / "asked", texts),
        env=machine.env,
        input=json.dumps(request) + "\n",
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    (answer,) = (line for line in done.stdout.splitlines() if '"control_response"' in line)
    return json.loads(answer)["response"]["response"]


@pytest.mark.flow
def test_the_real_claude_code_drops_the_same(machine, tmp_path):
    machine.serve()
    for cost, value in CASES:
        answer = ask_claude_code(machine, {SETTINGS: value}, "get_settings")
        assert bool(answer["sources"]) == (cost != "file"), value
        # It reports no error for a part that it drops, so we look at what is left.
        kept = answer["effective"]
        groups = [group for listed in kept.get("hooks", {}).values() for group in listed]
        hooks = [one for group in groups for one in group["hooks"]]
        assert len(hooks) == (len(EVENTS) if cost == "nothing" else 0), value
        assert not kept.get("permissions", {}).get("deny"), value

    for wrong in ("text", True, 7.5, None):
        value = dict.fromkeys(SHAPE.keys, wrong)
        errors = ask_claude_code(machine, {SETTINGS: value}, "get_settings")["errors"]
        # We check a number's type, but not its range.
        theirs = {e["path"] for e in errors if wrong != 7.5 or SHAPE.keys[e["path"]] != "number"}
        assert {dotted(f.path) for f in findings(tmp_path, SETTINGS, value)} == theirs

    servers = {"mcpServers": DROPPED_SERVERS | KEPT_SERVERS}
    files = {SERVERS: servers, SETTINGS: {"enableAllProjectMcpServers": True}}
    started = ask_claude_code(machine, files, "mcp_status")["mcpServers"]
    assert {server["name"] for server in started} == KEPT_SERVERS.keys()
    assert {f.path[1] for f in findings(tmp_path, SERVERS, servers)} == DROPPED_SERVERS.keys()
