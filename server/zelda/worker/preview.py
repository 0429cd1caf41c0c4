"""`python -m zelda.worker.preview PROJECT_ROOT`: start Claude Code once, and say what it loaded.

It reads a plan with one cell on standard input, prints a record for each try, and stores nothing.
"""

import asyncio
import os
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from zelda.errors import Code
from zelda.evaluation import evaluate
from zelda.process import execute
from zelda.records.evaluation import Evaluation
from zelda.records.events import EventType
from zelda.records.transcript import Transcript
from zelda.runs.plan import Plan
from zelda.setup.mcp import chosen_servers
from zelda.worker.host import open_host
from zelda.worker.trials import Trials
from zelda.workspace.places import open_store


class _Unheard:
    def notify(self, type: EventType, text: str) -> None:
        pass

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        pass


async def _preview(plan: Plan, root: Path, scratch: Path) -> None:
    """An MCP server that fails is reported, and left out of another try."""
    origin = plan.cells[0].provenance
    assert origin
    trials = Trials(open_store(root, execute), scratch, Counter())
    suites = [origin.resolved_suite()]
    async with open_host("", plan, suites, os.environ, root, origin.project_folder) as host:
        trial = await trials.of(plan.cells[0].with_(id=scratch.name))
        names = [s.name for s in chosen_servers(trial.setup, trial.suite.execution.mcp_servers)]
        while True:
            execution = trial.suite.execution.model_copy(update={"mcp_servers": names})
            suite = trial.suite.model_copy(update={"execution": execution})
            record = await evaluate(replace(trial, suite=suite), host, _Unheard())
            sys.stdout.buffer.write(record.model_dump_json().encode() + b"\n")
            if (working := [name for name in names if not _blames(record, name)]) == names:
                return
            names = working


def _blames(record: Evaluation, server: str) -> bool:
    error = record.error
    return bool(error and error.code == Code.MCP_SERVER_FAILED and f"'{server}'" in error.message)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="preview-") as folder:
        given = Plan.model_validate_json(sys.stdin.buffer.read())
        asyncio.run(_preview(given, Path(sys.argv[1]), Path(folder)))
