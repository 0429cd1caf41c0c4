"""Measures the disk that an ablation takes at its peak, and what dry runs leave behind."""

import contextlib
import os
import random
import time
from pathlib import Path

from tests.bench.figures import Row
from tests.machine import Machine, finish, tested_by, write

DATA_BYTES = 20_000_000
FILES = {
    "zelda/test-a.yaml": tested_by("true", metrics={"requirementFulfillment": False}),
    "script.yaml": "agent: [say: Done.]",
}


def measure(folder):
    with contextlib.closing(Machine(folder)) as machine:
        few, many = (_peak_megabytes(machine, pieces) for pieces in (2, 8))
        yield Row("an ablation's peak disk with 8 pieces, beside 2, MB", many, few, 1.1)
        yield Row("what 3 dry runs add to `.zelda`, MB", _left_by_dry_runs(machine), None, 0.1)


def _peak_megabytes(machine, pieces):
    sections = "".join(f"## Part {number}\nMind rule {number}.\n" for number in range(pieces))
    data = random.Random(0).randbytes(DATA_BYTES)
    project = machine.project(FILES | {"CLAUDE.md": sections, "data": data}, f"of-{pieces}")
    places = [machine.home / ".cache/zelda", machine.folder / "tmp", project / ".zelda"]
    options = ["--trials", 1, "--jobs", 1, "--scripted", "script.yaml", "--yes", "--json"]
    # Nobody reads a pipe while the disk is sampled, so the output goes to a file.
    with (machine.folder / "output").open("w") as output:
        command, peak = machine.start(project, "ablate", *options, stdout=output, stderr=output), 0
        while command.poll() is None:
            peak = max(peak, _megabytes(*places))
            time.sleep(0.05)
    finish(command)
    evaluations = machine.zelda(project, "show", "--json").json["evaluations"]
    assert [one["outcome"] for one in evaluations] == ["passed"] * (pieces + 1)
    return peak


def _left_by_dry_runs(machine):
    project = machine.project(FILES, "dry")
    for seed in range(3):
        write(project, {"data": random.Random(seed).randbytes(DATA_BYTES // 2)})
        assert machine.zelda(project, "run", "--dry-run", "--scripted", "script.yaml").code == 0
    return _megabytes(project / ".zelda")


def _megabytes(*folders):
    size = 0
    for parent, _, names in (entry for folder in folders for entry in os.walk(folder)):
        for name in names:
            with contextlib.suppress(FileNotFoundError):  # The run removed it after the listing.
                size += Path(parent, name).lstat().st_size
    return size / 1e6
