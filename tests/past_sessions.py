"""Has the real Claude Code leave logs in a machine's HOME, as it does for a user."""

import json
import subprocess

from zelda.agents.registry import DEFAULT_AGENT


def have_session(machine, folder, prompt, *options):
    """Runs one session against the machine's scripted model, and returns its id."""
    program = DEFAULT_AGENT.program.on_host()
    tools = ["--allowedTools", "Bash,Read,Write,Edit,Agent,Skill"]
    done = subprocess.run(
        [program, "--print", "--output-format", "json", *tools, *options],
        input=prompt,
        cwd=folder,
        env=machine.env | {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)["session_id"]


def logs_of(machine):
    return machine.home / ".claude/projects"


def written(path, content="x\n"):
    return {"tool": "Write", "input": {"file_path": str(path), "content": content}}
