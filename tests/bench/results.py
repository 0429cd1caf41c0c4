"""Reading stored results, beside a bare Python loop that loads the same files."""

import functools
import subprocess
import sys

import psutil

from tests.bench.figures import Row, medians, milliseconds
from tests.machine import (
    DONE,
    SCRIPTS,
    Machine,
    bash,
    events,
    eventually,
    finish,
    stored,
    tested_by,
)
from tests.records import changed
from zelda.records.evaluation import Evaluation

BARE = (
    "import glob, json; [json.load(open(f, 'rb')) for f in glob.glob('.zelda/runs/*/result.json')]"
)


def timed(machine, project, *command):
    run = functools.partial(subprocess.run, command, cwd=project, env=machine.env, check=True)
    return lambda: milliseconds(lambda: run(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))


def multiply(project, record, numbers):
    for number in numbers:
        (folder := project / f".zelda/runs/a-{number}").mkdir()
        (folder / "result.json").write_text(
            changed(record, id=folder.name).model_dump_json(indent=2)
        )


def measure(folder):
    machine = Machine(folder)
    judged = tested_by("echo '3 passed in 1s'", metrics={"requirementFulfillment": True})
    project = machine.project({"zelda/test-a.yaml": judged, "CLAUDE.md": "# A\na\n# B\nb"})
    machine.serve(agent=[bash("touch made"), DONE], judge=[{"verdict": "pass", "quote": "made"}])
    record = Evaluation.model_validate(
        stored(project, machine.zelda(project, "run", "--json").only)
    )
    bare = timed(machine, project, sys.executable, "-c", BARE)
    version = timed(machine, project, SCRIPTS / "zelda", "--version")
    yield Row("`zelda --version`, ms", *medians(9, version), target=300)

    multiply(project, record, range(10_000))
    listing = timed(machine, project, SCRIPTS / "zelda", "list")
    yield Row("`list` over 10,000 results, ms", *medians(5, listing, bare), 3)
    yield _peak_memory(machine)
    machine.close()


def _peak_memory(machine):
    project = machine.project(
        {"zelda/test-a.yaml": tested_by("yes 'a line of passing output' | head -c 1000000000")},
        "noisy",
    )
    running, peak = machine.start(project, "run", "--json"), 0
    eventually(lambda: "run_started" in events(project))
    worker = psutil.Process(int(next(project.glob(".zelda/runs/RUN-*/worker.pid")).read_text()))

    def sample():
        nonlocal peak
        peak = (
            max(peak, worker.memory_info().rss) if "run_finished" not in events(project) else peak
        )
        return "evaluation_finished" in events(project)

    eventually(sample, 300)
    assert finish(running).only["outcome"] == "passed"
    return Row("the worker's peak memory over 1 GB of test output, MB", peak / 1e6)
