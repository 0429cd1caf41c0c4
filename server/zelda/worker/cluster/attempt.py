"""Runs one evaluation on a Dask worker, and sends back all that happens as events."""

import asyncio
import traceback
from dataclasses import dataclass
from typing import Any

from distributed import Worker

from zelda.agents.registry import DEFAULT_AGENT
from zelda.errors import ZeldaError, explain
from zelda.records.evaluation import Evaluation
from zelda.records.events import LONGEST_TEXT, EventType
from zelda.records.transcript import Transcript
from zelda.worker.cluster.messages import Assignment, pack
from zelda.worker.cluster.remote_run import remote_run_for

_LOOK_SECONDS = 0.2


@dataclass(frozen=True)
class _Reporter:
    assignment: Assignment
    worker: Worker

    def notify(self, type: EventType, text: str) -> None:
        self.send("event", type, text[:LONGEST_TEXT])

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        self.send("work", *pack(transcript, patch))

    def keep_traceback(self, text: str) -> None:
        self.send("traceback", text)

    def send(self, kind: str, *content: Any) -> None:
        message = {"key": self.assignment.key, "kind": kind, "content": content}
        self.worker.log_event(self.assignment.topic, message)


def load_agent() -> None:
    DEFAULT_AGENT.load()


async def carry_out(assignment: Assignment, worker: Worker) -> None:
    reporter, remote_run = _Reporter(assignment, worker), remote_run_for(assignment.token, worker)
    record = assignment.evaluation().on_worker(str(worker.name))
    reporter.send("taken", str(worker.name), remote_run.id)
    work = asyncio.create_task(remote_run.evaluate(record, assignment.work(), reporter))
    try:
        # Dask lets a cancelled task run on, and only marks it. A client's death does the same.
        while not work.done() and worker.state.tasks[assignment.key].state != "cancelled":
            await asyncio.wait([work], timeout=_LOOK_SECONDS)
    finally:
        work.cancel()
        await asyncio.wait([work])
        reporter.send("record", _ending(work, record, reporter).model_dump_json())


def _ending(work: asyncio.Task[Evaluation], record: Evaluation, reporter: _Reporter) -> Evaluation:
    try:
        return work.result()
    except asyncio.CancelledError:
        return record.cancelled()
    except Exception as error:
        if not isinstance(error, ZeldaError):
            reporter.keep_traceback(traceback.format_exc())
        return record.failed_with(explain(error))
