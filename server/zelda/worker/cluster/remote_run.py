"""Holds what a run needs on one Dask worker: its snapshot, credentials and sandboxes."""

import asyncio
import contextlib
import os
import sys
import uuid
import weakref

from distributed import Worker

from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError, explain
from zelda.evaluation import Listener, evaluate
from zelda.git import Store
from zelda.process import execute
from zelda.records.evaluation import Evaluation
from zelda.records.transcript import Work
from zelda.runs.cluster import on_worker, workers_runtime
from zelda.runs.plan import Plan
from zelda.worker.cluster import sweep
from zelda.worker.cluster.messages import RunDescription
from zelda.worker.guard import under_watchdog
from zelda.worker.host import HostFor, open_host
from zelda.worker.trials import TrialLoader
from zelda.workspace.places import cache_folder

# A client that was killed says no goodbye. If it was only slow, it sends the snapshot again.
_IDLE_SECONDS = 300


class RemoteRun:
    def __init__(self, key: tuple[str, str], worker_name: str) -> None:
        self.id = uuid.uuid4().hex
        self._key = key
        self._worker_name = worker_name
        self._folder = cache_folder() / "sites" / self.id
        """This stands in for the project, so it labels the run's workspaces and containers."""
        self._store = Store(self._folder / "snapshots", execute)
        self._stack = contextlib.AsyncExitStack()
        self._opening = asyncio.Lock()
        self._ready = asyncio.Event()
        self._opened: tuple[TrialLoader, HostFor] | ZeldaError | None = None
        self._busy = weakref.WeakValueDictionary[str, asyncio.Lock]()
        self._active: set[asyncio.Task[object]] = set()
        self._expiry: asyncio.Task[None] | None = asyncio.create_task(self._expire())

    def receive(self, offset: int, chunk: bytes) -> None:
        self._store.create()
        with self._store.incoming_pack.open("ab") as pack:
            pack.truncate(offset)  # A delivery that broke off starts again.
            pack.write(chunk)

    async def open(self, description: str) -> None:
        try:
            async with self._opening:
                self._opened = await self._open(RunDescription.model_validate_json(description))
        except Exception as error:
            self._opened = on_worker(self._worker_name, explain(error))
        self._ready.set()

    async def _open(self, description: RunDescription) -> tuple[TrialLoader, HostFor]:
        sweeping = [sys.executable, "-P", "-m", sweep.__name__, str(self._folder)]
        mark = self._stack.enter_context(under_watchdog(None, *sweeping))
        await self._store.index_incoming_pack()
        suites = [ResolvedSuite.model_validate(suite) for suite in description.suites]
        plan = Plan(script=description.script, runtime=await workers_runtime(suites, execute))
        # Dask's settings can hold the way into the cluster.
        environ = {k: v for k, v in os.environ.items() if not k.startswith("DASK_")} | mark
        host_for = await self._stack.enter_async_context(
            open_host(
                description.run_id, plan, suites, environ, self._folder, description.variables
            )
        )
        return TrialLoader(self._store, self._folder / "seeds", description.starts), host_for

    async def evaluate(
        self, record: Evaluation, stored: Work | None, listener: Listener
    ) -> Evaluation:
        if self._expiry:
            self._expiry.cancel()
        task = asyncio.current_task()
        assert task
        self._active.add(task)
        try:
            await self._ready.wait()
            assert self._opened
            if isinstance(self._opened, ZeldaError):
                raise self._opened
            trials, host_for = self._opened
            # An attempt that was given up may still be clearing the same workspace.
            async with (
                self._busy.setdefault(record.id, asyncio.Lock()),
                trials.open(record, stored) as trial,
            ):
                return await evaluate(trial, host_for(trial.plan.suite), listener)
        finally:
            self._active.remove(task)
            if not self._active and _remote_runs.get(self._key) is self:
                self._expiry = asyncio.create_task(self._expire())

    async def _expire(self) -> None:
        await asyncio.sleep(_IDLE_SECONDS)
        self._expiry = None
        await self.close()

    async def close(self) -> None:
        del _remote_runs[self._key]
        if self._expiry:
            self._expiry.cancel()
        for task in self._active:
            task.cancel()
        await asyncio.gather(*self._active, return_exceptions=True)
        async with self._opening:  # A cancel can come in the middle of it.
            await self._stack.aclose()
        await asyncio.to_thread(sweep.remove_files, self._folder)


_remote_runs: dict[tuple[str, str], RemoteRun] = {}


def remote_run_for(token: str, worker: Worker) -> RemoteRun:
    if (key := (token, worker.address)) not in _remote_runs:
        _remote_runs[key] = RemoteRun(key, str(worker.name))
    return _remote_runs[key]
