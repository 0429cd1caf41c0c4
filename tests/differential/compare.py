"""Starts the real Claude Code on a set-up, and holds its requests against Zelda's pieces."""

import json
import os
import re
import subprocess
from dataclasses import replace

from tests.differential.setups import MARKER
from tests.machine import DONE, KEY, git, write
from tests.setup.reading import read
from zelda.agents.registry import DEFAULT_AGENT
from zelda.agents.scripted.script import Script
from zelda.agents.scripted.server import ScriptedModel
from zelda.setup.arrival import arrivals
from zelda.setup.pieces import imported_project_files, pieces

# Rules are read in the file system's order, and each once. So where five in a row import each
# other, chance decides whether a further import, which is no rule itself, is too deep.
_BY_CHANCE = re.compile(r"\.claude/rules/(?:in/)?(?:d\d+/){5,}[^/]+(?<!\.md)$")


def requests_of(case, scratch):
    """Returns the text of the first request, and of the one after the agent has read a file."""
    root = write(scratch.resolve() / "project", case.files)
    git(root, "init", "-q", "--template=")
    for link, target in case.links.items():
        (root / link).symlink_to(target)
    trust = {"hasTrustDialogAccepted": True, "hasClaudeMdExternalIncludesApproved": True}
    home = write(scratch / "home", {".claude.json": json.dumps({"projects": {str(root): trust}})})
    reading = {"tool": "Read", "input": {"file_path": str(root / case.reads)}}
    requests = []
    with ScriptedModel(Script.model_validate({"agent": [reading, DONE]}), requests.append) as model:
        env = {
            "PATH": os.defpath,
            "HOME": str(home),
            "TMPDIR": str(home),
            "CLAUDE_CONFIG_DIR": str(home),
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            # The room for skills depends on the model. Only `preview` can tell what overflows.
            "SLASH_COMMAND_TOOL_CHAR_BUDGET": "100000",
        }
        argv = [DEFAULT_AGENT.program.on_host(), "-p", "Go.", "--setting-sources", "project"]
        argv += ["--no-session-persistence", "--tools", "Read,Skill,Agent"]
        quiet = {"stdin": subprocess.DEVNULL, "capture_output": True}
        subprocess.run(argv, cwd=root / case.folder, env=env, check=True, timeout=600, **quiet)
    first, *_, last = (request for request in requests if "count_tokens" not in request.path)
    said = [message for message in last.body["messages"] if message["role"] != "assistant"]
    return first.opening, replace(last, body=last.body | {"messages": said}).opening


def disagreements(case, opening, after_reading):
    setup = read(case.files, case.links, case.folder)
    known, found = pieces(setup) + imported_project_files(setup), []
    at_start = [piece for piece in known if piece.reach.when == "start"]
    later = [
        piece
        for piece in known
        if piece.reach.when == "later" and setup.scope.layout.triggers(piece.reach, case.reads)
    ]
    for when, expected, request in [
        ("at the start", at_start, opening),
        (f"after reading {case.reads}", at_start + later, after_reading),
    ]:
        ours = {marker for piece in expected for marker in re.findall(MARKER, piece.sent)}
        for marker in sorted(ours ^ set(re.findall(MARKER, request))):
            file = next(path for path, text in case.files.items() if marker in text)
            if _BY_CHANCE.search(file):
                continue
            did = "did not send" if marker in ours else "sent"
            found.append(f"Claude Code {did} {marker} of {file} {when}")
        if found:
            return found
    arrived = arrivals(known, opening)
    return [
        f"The text of {piece.id} differs"
        for piece in at_start
        if arrived.get(piece.id, "") != piece.sent and not _BY_CHANCE.search(piece.file)
    ]
