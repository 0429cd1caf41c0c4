"""These are the functions that Dask is given. They import the agent SDK only where they run.

A worker of any version must be able to call `evaluate_there` and refuse, so its name and arguments
never change. The others go through `Client.run`, which fills in `dask_worker`.
"""

import asyncio
import importlib
import pickle

from distributed import Worker, get_worker

import zelda


async def evaluate_there(version: str, assignment: bytes) -> None:
    from zelda.runs.cluster import version_mismatch_error

    worker = get_worker()
    if version != zelda.__version__:
        raise version_mismatch_error(f"The worker {worker.name}", zelda.__version__, version)
    # The agent SDK takes a second to import, and Dask's heartbeat runs on this loop.
    attempt = await asyncio.to_thread(importlib.import_module, "zelda.worker.cluster.attempt")
    await asyncio.to_thread(attempt.load_agent)
    await attempt.carry_out(pickle.loads(assignment), worker)


def receive(token: str, offset: int, chunk: bytes, dask_worker: Worker) -> None:
    from zelda.worker.cluster.remote_run import remote_run_for

    remote_run_for(token, dask_worker).receive(offset, chunk)


async def open_remote_run(token: str, description: str, dask_worker: Worker) -> None:
    from zelda.worker.cluster.remote_run import remote_run_for

    await remote_run_for(token, dask_worker).open(description)


async def close_remote_run(token: str, dask_worker: Worker) -> None:
    from zelda.worker.cluster.remote_run import remote_run_for

    await remote_run_for(token, dask_worker).close()
