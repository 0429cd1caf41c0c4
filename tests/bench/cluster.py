"""A cluster's throughput, with a stand-in for the evaluation, so that cores are not the limit."""

import contextlib
import time

import psutil

from tests.bench.figures import Row
from tests.cluster import Cluster
from tests.machine import Machine, eventually, suite, write

SECONDS, WORKERS, SLOTS = 5, 4, 16
# Each worker loads it. All else is real: the command, the snapshot, the events and the records.
STAND_IN = f"""
import asyncio
from zelda.records.transcript import Message, Transcript
from zelda.worker.cluster import remote_run

async def evaluate(trial, host, listener):
    for turn in range({SECONDS}):
        listener.notify("tool_used", f"Bash echo {{turn}}")
        await asyncio.sleep(1)
    listener.keep(Transcript(messages=[Message(content="Some words. " * 100)] * 50), b"")
    return trial.record.model_copy(update=dict(status="done", outcome="passed"))

remote_run.evaluate = evaluate
"""


def measure(folder):
    machine = Machine(folder)
    project = machine.project({"zelda/test-a.yaml": suite(), "script.yaml": "agent: [say: Done.]"})
    stand_in = write(folder, {"stand_in.py": STAND_IN}) / "stand_in.py"
    with contextlib.closing(Cluster(folder / "cluster")) as cluster, contextlib.closing(machine):
        names = [f"worker-{number}" for number in range(WORKERS)]
        cluster.start_scheduler().start_workers(
            *names, slots=SLOTS, options=["--preload", stand_in]
        )
        _, few = _run(machine, project, cluster, 128)
        seconds, many = _run(machine, project, cluster, 1000)
    ideal = 1000 * SECONDS / (WORKERS * SLOTS)
    yield Row("1,000 evaluations on 64 slots, beside the ideal, s", seconds, ideal, 1.11)
    yield Row("the client's peak memory with 1,000, beside 128, MB", many[0], few[0], 1.1)
    yield Row("the same for the terminal, which ends by reading them all, MB", many[1], few[1])


def _run(machine, project, cluster, trials):
    """The whole command's time, and the peak memory of its worker and of itself."""
    earlier, started = set(project.glob(".zelda/runs/RUN-*/worker.pid")), time.perf_counter()
    options = ["--trials", trials, "--scheduler", cluster.address, "--scripted", "script.yaml"]
    with (machine.folder / "output").open("w") as output:
        command = machine.start(project, "run", *options, stdout=output, stderr=output)
    (file,) = eventually(lambda: set(project.glob(".zelda/runs/RUN-*/worker.pid")) - earlier)
    watched, peaks = [psutil.Process(int(file.read_text())), psutil.Process(command.pid)], [0, 0]
    while command.poll() is None:
        for number, process in enumerate(watched):
            with contextlib.suppress(psutil.Error):
                peaks[number] = max(peaks[number], process.memory_info().rss / 1e6)
        time.sleep(0.05)
    seconds = time.perf_counter() - started
    assert f"completed: {trials:,} passed" in (machine.folder / "output").read_text()
    return seconds, peaks
