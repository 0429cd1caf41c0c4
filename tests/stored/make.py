"""`python -m tests.stored.make NAME` keeps scripted results of this version in tests/stored/NAME.

Make one when the stored format grows. Those that are there are never made again or edited.
"""

import contextlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.machine import Machine, commit_all, suite, write
from zelda.operations.demo import DEMO_PROJECT, EDIT

ALL_METRICS = "metrics: {toolUsage: true, codeQuality: true, complexity: true}\n"
CHECKS = "staticAnalysis: [python3 -m py_compile basket.py]\nhiddenTests: [hidden.txt]\n"


def make(machine, target):
    project = machine.folder / "shop"
    shutil.copytree(DEMO_PROJECT, project, ignore=shutil.ignore_patterns("__pycache__"))
    memory, basket = ((project / n).read_text() for n in ("CLAUDE.md", "zelda/test-basket.yaml"))
    files = {
        "CLAUDE.md": memory.removesuffix(EDIT),
        "zelda/test-basket.yaml": basket + ALL_METRICS + CHECKS,
        "zelda/basket/hidden.txt": "Kept from the agent.\n",
        "zelda/test-broken.yaml": suite(setupCommand="exit 3"),
    }
    write(commit_all(write(project, files)), {"CLAUDE.md": memory})

    def zelda(*arguments):
        return machine.zelda(project, *arguments, "--json").json

    scripted = ["--scripted", "script.yaml"]
    compared = zelda("run", "basket", "--against", "HEAD", "--trials", 1, *scripted)
    failed = zelda("run", "broken", "--phase", "trial", "--summary", "Grüße", *scripted)
    skipped = zelda("run", "basket", "--budget", 0, *scripted)
    zelda("rescore", compared["evaluations"][0]["id"])
    commands = ["list", *(f"show {run['id']}" for run in (compared, failed, skipped))]
    said = {command: zelda(*command.split()) for command in commands}

    passing = shutil.ignore_patterns("*.lock", "worker.*")
    shutil.copytree(project / ".zelda/runs", target / "runs", ignore=passing)
    shutil.copytree(project / ".zelda/snapshots/objects", target / "snapshots/objects")
    write(target, {"said.json": json.dumps(said, indent=1) + "\n"})
    for file in target.rglob("*.json*"):
        file.write_text(file.read_text().replace(str(machine.folder), ""))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Machine(Path(folder))) as made:
        make(made, Path(__file__).with_name(sys.argv[1]))
