"""`python -m zelda.worker.preview PROJECT_ROOT` starts the agent once, and says what it loaded.

It reads a plan with one cell on standard input, and stores nothing. It prints a line of JSON for
each try's record, and then one with the text that the last try sent to the model.
"""

import asyncio
import json
import os
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from zelda.agents.scripted.script import Script
from zelda.errors import Code
from zelda.evaluation import evaluate
from zelda.process import execute
from zelda.records.evaluation import Evaluation
from zelda.records.events import EventType
from zelda.records.transcript import Transcript
from zelda.runs.plan import Plan
from zelda.worker.host import open_host
from zelda.worker.trials import TrialLoader
from zelda.workspace.places import open_store


class _Unheard:
    def keep_traceback(self, text: str) -> None:
        sys.stderr.write(text)

    def notify(self, type: EventType, text: str) -> None:
        pass

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        pass


class _Listening(Script):
    """Keeps the text that each of the agent's requests opens with."""

    openings: list[str] = []

    def part(self, name: str, opening: str) -> Any:
        if name == "agent":
            self.openings.append(opening)
        return super().part(name, opening)


async def _preview(plan: Plan, root: Path, scratch: Path) -> None:
    """An MCP server that fails is reported, and left out of another try."""
    origin = plan.cells[0].provenance
    assert origin and plan.script
    script = _Listening(agent=plan.script.agent)
    plan = plan.model_copy(update={"script": script})
    trials = TrialLoader(open_store(root, execute), scratch, Counter())
    suites = [origin.resolved_suite()]
    async with open_host("", plan, suites, os.environ, root, {}, origin.project_folder) as host_for:
        host = host_for(suites[0])
        trial = await trials.of(plan.cells[0].new_evaluation(scratch.name))
        names = [s.name for s in trial.setup.mcp_servers(trial.plan.suite.execution.mcp_servers)]
        execution = trial.plan.suite.execution
        while True:
            suite = trial.plan.suite.model_copy(update={"execution": execution})
            record = await evaluate(
                replace(trial, plan=replace(trial.plan, suite=suite)), host, _Unheard()
            )
            sys.stdout.buffer.write(record.model_dump_json().encode() + b"\n")
            working = [name for name in names if not _blames(record, name)]
            # A list of servers also leaves out those of plugins, one of which may have failed.
            failed = record.error and record.error.code == Code.MCP_SERVER_FAILED
            if not failed or working == execution.mcp_servers:
                # An agent may also ask the model for small things, such as a title.
                request = max(script.openings, key=len, default="")
                sys.stdout.buffer.write(json.dumps(request).encode() + b"\n")
                return
            names, execution = working, execution.model_copy(update={"mcp_servers": working})


def _blames(record: Evaluation, server: str) -> bool:
    error = record.error
    return bool(error and error.code == Code.MCP_SERVER_FAILED and f"'{server}'" in error.message)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="preview-") as folder:
        given = Plan.model_validate_json(sys.stdin.buffer.read())
        asyncio.run(_preview(given, Path(sys.argv[1]), Path(folder)))
