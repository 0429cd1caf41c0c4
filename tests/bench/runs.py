"""A run's overhead: beside bare Claude Code, `git clone --local` and a bare Python loop."""

import asyncio
import contextlib
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.bench.figures import Row, medians, milliseconds
from tests.bench.results import BARE, multiply, timed
from tests.machine import DONE, SCRIPTS, Machine, bash, git, stored, suite, write
from tests.trees import agents_tree
from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import load_project
from zelda.process import execute
from zelda.records.evaluation import Evaluation
from zelda.workspace.project_snapshot import snapshot_project
from zelda.workspace.workspace import Workspace, make_seed


def measure(folder):
    machine = Machine(folder)
    project = machine.project({"zelda/test-a.yaml": suite(), "CLAUDE.md": "Be brief."})
    yield _overhead(machine, project, "20 evaluations, two at a time, ms")
    yield _overhead(machine, _watched_project(machine), "the same, watching 500 files, ms")
    machine.serve()
    first, last = (_worker_megabytes(machine, project, trials) for trials in (20, 200))
    yield Row("the worker's peak memory with 200 evaluations, beside 20, MB", last, first, 1.1)
    yield _show(machine)
    yield from _workspace(machine)
    machine.close()


def _watched_project(machine):
    """Its expectation makes Zelda look at every file after each of the agent's commands."""
    expect = [{"name": "lint", "must": {"run": "echo", "after": {"change": "**"}}}]
    files = {f"src/{n // 20}/{n}.py": f"value = {n}\n" * 200 for n in range(500)}
    files |= {"zelda/test-a.yaml": suite(expect=expect), "CLAUDE.md": "Be brief."}
    return machine.project(files, "watched")


def _overhead(machine, project, what):
    machine.serve(agent=[step | {"delay": 0.5} for step in [bash("echo hello")] * 4 + [DONE]])

    def session(_):
        command = [DEFAULT_AGENT.program.on_host(), "-p", "Do the task.", "--allowedTools", "Bash"]
        subprocess.run(
            command, cwd=project, env=machine.env, check=True, capture_output=True, input=b""
        )

    def bare():
        with ThreadPoolExecutor(2) as pool:
            return milliseconds(lambda: list(pool.map(session, range(20))))

    ours = timed(machine, project, SCRIPTS / "zelda", "run", "--trials", "20", "--jobs", "2")
    return Row(what, *medians(3, ours, bare), 1.15)


def _worker_megabytes(machine, project, trials):
    run = machine.zelda(project, "run", "--trials", trials, "--jobs", 2, "--detach", "--json").json
    worker, peak = psutil.Process(int(stored(project, run, "worker.pid"))), 0
    with contextlib.suppress(psutil.Error):
        while worker.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, worker.memory_info().rss)
            time.sleep(0.1)
    assert machine.zelda(project, "show", "--json").json["status"] == "completed"
    return peak / 1e6


def _show(machine):
    project = machine.project({"zelda/test-a.yaml": suite()}, "large")
    small = machine.zelda(project, "run", "--json")
    multiply(project, Evaluation.model_validate(stored(project, small.only)), range(2000))
    tasks = "".join(f"  - task_id: a-{number}\n" for number in range(2000))
    write(
        project,
        {".zelda/runs/large/run.yaml": f"id: large\ncreated_at: x\nstatus: x\ntasks:\n{tasks}"},
    )
    large, start_up, bare = medians(
        7,
        timed(machine, project, SCRIPTS / "zelda", "show", "large"),
        timed(machine, project, SCRIPTS / "zelda", "show", small.json["id"]),
        timed(machine, project, sys.executable, "-c", BARE),
    )
    return Row("`show` on a run of 2,000, less start-up, ms", large - start_up, bare, 3)


def _workspace(machine):
    files = {f"src/{n // 100}/{n}.txt": f"file {n}\n" * 40 for n in range(50_000)}
    root = machine.project(files, "big")
    git(root, "gc", "-q")

    async def seeded():
        start = await snapshot_project(load_project(root), DEFAULT_AGENT.layout, execute)
        return await make_seed(start.store, await agents_tree(start), machine.folder / "seed")

    started = time.perf_counter()
    seed = asyncio.run(seeded())
    yield Row(
        "the first snapshot and seed of 50,000 files, once, ms",
        (time.perf_counter() - started) * 1000,
    )
    place = machine.folder / "place"

    def afresh(action):
        shutil.rmtree(place, ignore_errors=True)
        return milliseconds(action)

    def ours():
        return afresh(lambda: asyncio.run(Workspace(place, "big", "", execute).create(seed)))

    def clone():
        return afresh(lambda: git(machine.folder, "clone", "-q", "--local", str(root), str(place)))

    yield Row("a workspace of 50,000 files, ms", *medians(3, ours, clone), 1.5)
