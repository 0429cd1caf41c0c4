"""Carries out whole trims, through the real launch and worker. Only the sessions are faked."""

import asyncio
import contextlib

from tests.machine import tested_by
from zelda.process import execute
from zelda.records.results import Results
from zelda.runs.plan import Plan
from zelda.runs.status import read_run
from zelda.worker.lifecycle import carry_out
from zelda.workspace.places import open_store

KEPT = "## Build\r\nMARK: make the file.\r\n\r\n## Secrets\r\nNever print a key.\r\n\r\n"
STYLE, HISTORY = "## Style <b>\r\nBe brief.\r\n\r\n", "## History\r\nIt began in 2019.\r\n"
WHOLE = f"\ufeff{STYLE}{KEPT}{HISTORY}"
SCRIPTED = ("--scripted", "script.yaml")
FILES = {
    "CLAUDE.md": WHOLE,
    "zelda/test-a.yaml": tested_by("test -f made"),
    "script.yaml": "agent: [{say: Done.}]",
}


def launched(machine, files, *options):
    """A budget of nothing makes the real worker skip the first stage."""
    root = machine.project(files)
    arguments = (*SCRIPTED, "--budget", 0, "--trials", 4, "--json", *options)
    ran = machine.zelda(root, "trim", *arguments)
    assert "trim" in ran.json, ran.out
    return root, ran


def finished(root, passes=lambda text: b"MARK" in text, most=None):
    """Does what `resume` and a worker do. After `most` sessions the run is cancelled."""
    results, store = Results(root / ".zelda/runs"), open_store(root, execute)
    (folder,) = [results.run(name) for name in results.names() if name.startswith("RUN")]
    folder.worker_pid.unlink(missing_ok=True)
    folder.cancel_request.unlink(missing_ok=True)
    for one in read_run(results, folder.id).evaluations:
        if one.status != "done":
            results.save(one.queued_in(folder.id), durable=False)
    sessions = []

    async def session(record, writer):
        tree = record.provenance.workspace_tree
        (text,) = await store.read_blobs([f"{tree}:CLAUDE.md"])
        sessions.append(record.id)
        if len(sessions) == most:
            folder.cancel_request.touch()
        outcome = "passed" if passes(text) else "failed"
        time = 1000 + 7 * (record.trial % 3)
        done = {"status": "done", "outcome": outcome, "session_duration_ms": time}
        return record.model_copy(update=done)

    @contextlib.asynccontextmanager
    async def evaluator(*_):
        yield session

    plan = Plan.load(folder.plan).model_copy(update={"budget_usd": None, "jobs": 1})
    asyncio.run(carry_out(folder, plan, root, evaluator))
    return read_run(results, folder.id)
