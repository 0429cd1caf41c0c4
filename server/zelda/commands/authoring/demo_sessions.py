"""Gives the demo's project a past: a few sessions of the real agent with a scripted model."""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from zelda.agents.protocol import Agent
from zelda.agents.scripted.script import Script
from zelda.errors import Code, ZeldaError
from zelda.process import Executor

SESSIONS = ".zelda/past-sessions"

_MEND = {"old_string": "- percent", "new_string": "* (100 - percent) // 100"}
_FIX: list[dict[str, Any]] = [
    {"tool": "Read", "input": {"file_path": "basket.py"}},
    {"tool": "Edit", "input": {"file_path": "basket.py", **_MEND}},
]
_TESTS = {"tool": "Bash", "input": {"command": "python3 -m unittest"}}
_GUESS = {"tool": "Bash", "input": {"command": "make test"}}
_STEPS = {
    "TEN takes off too little.": [*_FIX, _TESTS],
    "HALF does not halve the total.": [*_FIX, _GUESS, _TESTS],
    "A code should take off a percentage.": [*_FIX, _GUESS],
}


async def have_sessions(project: Path, agent: Agent, execute: Executor) -> Path:
    """Returns the folder with their logs. Each works in a copy, so the project stays as it is."""
    cases = [{"when": task, "agent": [*steps, {"say": "Done."}]} for task, steps in _STEPS.items()]
    with (
        tempfile.TemporaryDirectory(prefix="zelda-") as scratch,
        agent.scripted(Script.model_validate({"cases": cases}), os.environ) as credentials,
    ):
        home, commands = Path(scratch, "home"), []
        home.mkdir()
        for number, task in enumerate(_STEPS):
            copy = Path(scratch, str(number))
            shutil.copytree(project, copy, ignore=shutil.ignore_patterns(".zelda"))
            commands.append(agent.logs.demo_command(task, copy, home, credentials))
        for done in await asyncio.gather(*map(execute, commands)):
            if not done.ok:
                raise ZeldaError(
                    Code.EXECUTION_SESSION_FAILED,
                    f"A session of the demo failed\n{done.stderr or done.text}",
                    "Run `zelda doctor`.",
                )
        (project / SESSIONS).mkdir(parents=True)
        for file in agent.logs.files(home):
            shutil.copy(file, project / SESSIONS)
    return project / SESSIONS
