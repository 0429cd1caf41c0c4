"""Connects to a Dask cluster, and checks that its machines have what Zelda needs."""

import asyncio
import contextlib
import importlib
import logging
import warnings
from collections.abc import AsyncIterator, Iterable
from typing import TYPE_CHECKING

from zelda import __version__
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.process import Executor
from zelda.sandbox.detection import Runtime, detect_runtime
from zelda.sandbox.placement import no_runtime

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 5


@contextlib.asynccontextmanager
async def connect(address: str) -> AsyncIterator["Client"]:
    """Connects to a scheduler. Certificates for tls:// come from Dask's own configuration."""
    try:
        distributed = await asyncio.to_thread(importlib.import_module, "distributed")
    except ModuleNotFoundError:
        raise ZeldaError(
            Code.CLUSTER_NOT_INSTALLED,
            "A scheduler needs Dask, which this Zelda was installed without",
            "Install it again with its `cluster` extra: pip install '/path/to/zelda[cluster]'.",
        ) from None
    # Otherwise the client would keep its last thousand batches of messages, with their records.
    importlib.import_module("dask").config.set({"distributed.admin.low-level-log-length": 0})
    # Zelda reports a failed connection itself, with a remedy.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    # This warning is about the versions of libraries such as NumPy.
    warnings.filterwarnings("ignore", "Mismatched versions found")
    async with contextlib.AsyncExitStack() as stack:
        try:
            client = distributed.Client(
                address, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS
            )
            stack.push_async_callback(_close, client)
            # Dask's own timeout does not cover the handshake.
            async with asyncio.timeout(_CONNECT_SECONDS + 1):
                await client
        except Exception as error:
            raise _unreachable(address, error) from None
        yield client


async def _close(client: "Client") -> None:
    with contextlib.suppress(OSError):
        await client.close(timeout=1)


def _unreachable(address: str, error: BaseException) -> ZeldaError:
    waited = isinstance(error, TimeoutError) or "Timed out" in str(error)
    cause = f"no answer within {_CONNECT_SECONDS} seconds" if waited else error.__cause__ or error
    return ZeldaError(
        Code.SCHEDULER_UNREACHABLE,
        f"Cannot reach a scheduler at {address}: {cause}",
        "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786. "
        "For tls://, Dask's configuration must name your certificates.",
    )


def version_mismatch_error(
    who: str, installed: str | None, needed: str = __version__
) -> ZeldaError:
    has = f"Zelda {installed}" if installed else "no Zelda"
    return ZeldaError(
        Code.VERSION_MISMATCH,
        f"{who} has {has}, and the run needs {needed}",
        f"Install Zelda {needed} there, with its `cluster` extra, and start it again.",
    )


def on_worker(name: str, error: ZeldaError) -> ZeldaError:
    if error.code == Code.API_KEY_MISSING:
        return ZeldaError(
            error.code,
            f"The worker {name} has no API key in its environment",
            "Start it with one. Your own key is never sent to it. "
            + error.user_message.partition("\n")[0],
        )
    return ZeldaError(error.code, f"On the worker {name}: {error.message}", error.user_message)


async def workers_runtime(suites: Iterable[ResolvedSuite], execute: Executor) -> Runtime:
    if all(suite.execution.backend == "local" for suite in suites):
        return Runtime(None)
    if not (runtime := await detect_runtime(execute)).name:
        raise no_runtime(runtime, "a worker runs without one only for `--backend local`")
    return runtime
