"""Hands evaluations to Dask one by one, and writes what comes back to the run's files.

Which one is next, and whether any is, stays with the `Scheduler`, as on one machine.
"""

import asyncio
import contextlib
import pickle
import uuid
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from distributed import Client, Future

from zelda import __version__
from zelda.errors import Code, ZeldaError, explain
from zelda.process import execute, within
from zelda.records.evaluation import Evaluation
from zelda.runs.cluster import connect
from zelda.runs.plan import Plan
from zelda.runs.project_variables import project_variables
from zelda.worker.cluster.delivery import Delivery
from zelda.worker.cluster.messages import Assignment, RunDescription, WorkerMessage, pack, unpack
from zelda.worker.cluster.task import evaluate_there
from zelda.worker.scheduler import Evaluate
from zelda.worker.writers import EvaluationWriter, RunWriter
from zelda.workspace.places import open_store, project_key
from zelda.workspace.workspace import explain_missing_snapshot

_MOST_ATTEMPTS = 3
_QUIET_SECONDS = 3
_PARTING_SECONDS = 8
_PING_SECONDS = 1
_SILENCE_SECONDS = 60


@contextlib.asynccontextmanager
async def on_the_cluster(
    run_writer: RunWriter, plan: Plan, project_root: Path, seeds: Path
) -> AsyncIterator[Evaluate]:
    assert plan.scheduler
    store, file = open_store(project_root, execute), seeds / "snapshot.pack"
    with explain_missing_snapshot(store):
        await store.pack([*run_writer.starts, *run_writer.hidden_blobs], file)
    suites = [origin.suite for origin in run_writer.origins]
    description = RunDescription(
        run_id=run_writer.run.id,
        script=plan.script,
        suites=suites,
        starts=run_writer.starts,
        variables=await project_variables(store, run_writer.origins),
    )
    async with connect(plan.scheduler) as client:
        # The scheduler never forgets a topic, so a project's runs share one.
        topic, token = f"zelda-{project_key(project_root)}", uuid.uuid4().hex
        delivery = Delivery(client, token, file, description)
        dispatcher = _Dispatcher(
            client, delivery, topic, token, _gone(plan.scheduler, run_writer.run.id)
        )
        watching = asyncio.create_task(dispatcher.keep_watch())
        try:
            yield dispatcher.evaluate
        finally:
            if not watching.done():
                watching.cancel()
                with contextlib.suppress(OSError):
                    await asyncio.wait_for(delivery.take_back(), _PARTING_SECONDS)


@dataclass
class _Attempt:
    writer: EvaluationWriter
    over: asyncio.Event = field(default_factory=asyncio.Event)
    worker: str | None = None
    address: str | None = None
    record: Evaluation | None = None
    """This comes last, and for a cancelled attempt too."""
    recorded: asyncio.Event = field(default_factory=asyncio.Event)
    failure: Exception | None = None
    """This says why the attempt is over, which matters only where no record has come."""

    def fail(self, failure: Exception) -> None:
        self.failure = self.failure or failure
        self.over.set()

    def delivered(self, sending: asyncio.Task[None]) -> None:
        if not sending.cancelled() and (error := sending.exception()):
            self.fail(_Lost(error))


class _Lost(Exception):
    """The attempt went with its worker."""


class _Dispatcher:
    def __init__(
        self, client: Client, delivery: Delivery, topic: str, token: str, gone: ZeldaError
    ) -> None:
        self._client = client
        self._delivery = delivery
        self._topic = topic
        self._token = token
        self._gone = gone
        self._scheduler_lost = False
        self._attempts: dict[str, _Attempt] = {}
        client.subscribe_topic(topic, self._hear)

    async def evaluate(self, record: Evaluation, writer: EvaluationWriter) -> Evaluation:
        for left in reversed(range(_MOST_ATTEMPTS)):
            attempt = _Attempt(writer)
            asked_to_stop = await self._make(attempt, record)
            record = attempt.record or record.on_worker(attempt.worker)
            if attempt.record and attempt.record.status != "cancelled":
                return record
            if asked_to_stop:
                return record.cancelled()
            if attempt.failure and not isinstance(attempt.failure, _Lost):
                return record.failed_with(explain(attempt.failure))
            if left:
                why = f"The worker {attempt.worker or 'that had it'} was lost. Starting again"
                record = writer.start_again(record, why)
        return record.failed_with(_kept_losing(attempt))

    async def _make(self, attempt: _Attempt, record: Evaluation) -> bool:
        """Makes the attempt, and returns whether a cancel cut it short."""
        if self._scheduler_lost:
            attempt.fail(self._gone)
            return False
        key, work = f"zelda-{uuid.uuid4().hex}", attempt.writer.stored_work()
        stored = pack(work.transcript, work.patch) if work else None
        assignment = Assignment(key, self._token, self._topic, record.model_dump_json(), stored)
        future = self._client.submit(evaluate_there, __version__, pickle.dumps(assignment), key=key)
        self._attempts[key] = attempt
        following = asyncio.create_task(self._follow(future, attempt))
        try:
            if not await within(_QUIET_SECONDS, attempt.over) and not attempt.worker:
                attempt.writer.notify("step", "Waiting for a free worker")
            await attempt.over.wait()
        except asyncio.CancelledError:
            following.cancel()
            future.release()
            if attempt.worker and not attempt.record:
                await within(_PARTING_SECONDS, attempt.recorded)
            return True
        finally:
            following.cancel()
            future.release()
            self._attempts.pop(key, None)
        return False

    async def _follow(self, future: Future[Any], attempt: _Attempt) -> None:
        """The attempt is over only when its slot is free, so that Dask gives that to the next."""
        error = await future.exception()
        if future.cancelled():
            attempt.fail(self._gone)
        else:
            attempt.fail(error if isinstance(error, ZeldaError) else _Lost(error or ""))

    def _hear(self, event: tuple[float, WorkerMessage]) -> None:
        _, message = event
        if attempt := self._attempts.get(message["key"]):
            try:
                self._note(attempt, message)
            except Exception as error:  # Dask would only log it.
                del self._attempts[message["key"]]  # No record must come without its files.
                attempt.fail(error)

    def _note(self, attempt: _Attempt, message: WorkerMessage) -> None:
        match message["kind"], message["content"]:
            case "taken", _ if attempt.worker:
                # Dask has given a lost worker's task to another, without the work stored since.
                del self._attempts[message["key"]]
                attempt.fail(_Lost())
            case "taken", (name, remote_run_id):
                attempt.worker, attempt.address = name, message["worker"]
                attempt.writer.notify("step", f"On the worker {name}")
                self._delivery.to(remote_run_id, message["worker"]).add_done_callback(
                    attempt.delivered
                )
            case "event", (type, text):
                attempt.writer.notify(type, text)
            case "work", (transcript, patch):
                attempt.writer.keep(*unpack((transcript, patch)))
            case "traceback", (text,):
                attempt.writer.keep_traceback(text)
            case "record", (record,):
                attempt.record = Evaluation.model_validate_json(record)
                attempt.recorded.set()

    async def keep_watch(self) -> None:
        """A future stays pending if its worker was the last, or the scheduler shuts down."""
        with contextlib.suppress(OSError):
            while self._client.status == "running":
                taken = [attempt for attempt in self._attempts.values() if attempt.address]
                workers = await asyncio.wait_for(self._client.nthreads(), _SILENCE_SECONDS)
                for attempt in taken:
                    if attempt.address not in workers:
                        attempt.fail(_Lost())
                await asyncio.sleep(_PING_SECONDS)
        self._scheduler_lost = True
        for attempt in self._attempts.values():
            attempt.fail(self._gone)


def _gone(address: str, run_id: str) -> ZeldaError:
    return ZeldaError(
        Code.SCHEDULER_UNREACHABLE,
        f"The scheduler at {address} was lost",
        f"Once it is back, `zelda resume {run_id} --scheduler {address}` does what is missing.",
    )


def _kept_losing(last: _Attempt) -> ZeldaError:
    cause = f": {last.failure}" if last.failure and str(last.failure) else ""
    return ZeldaError(
        Code.WORKER_LOST,
        f"It lost its worker {_MOST_ATTEMPTS} times{cause}",
        "Look in the workers' logs, and at their memory. `zelda resume` tries again.",
    )
