"""`python -m tests.stored.make NAME` keeps scripted results of this version in tests/stored/NAME.

Make one when the stored format grows. Those that are there are never made again or edited.
"""

import contextlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests import trims
from tests.machine import DONE, LOCAL, Machine, bash, tested_by, write

EXPECT = "expect: [{name: by-touch, instruction: Use touch, must: {run: touch}}]\n"
SCRIPT = {
    "agent": [bash("echo > made"), DONE],
    "cases": [{"when": "Use touch", "agent": [bash("touch made"), DONE]}],
}


def compared(machine):
    files = {
        "zelda.config.yaml": LOCAL + EXPECT,
        "CLAUDE.md": "Be brief.\n",
        "zelda/test-a.yaml": tested_by(
            "test -f made", expect=[{"name": "no-pip", "never": {"run": "pip"}}]
        ),
        "script.yaml": json.dumps(SCRIPT),
    }
    project = write(machine.project(files, "shop"), {"CLAUDE.md": "Be brief.\n\nUse touch.\n"})
    machine.zelda(project, "run", "--against", "HEAD", "--trials", 1, *trims.SCRIPTED)
    return project


def trimmed(machine):
    project, _ = trims.launched(machine, trims.FILES)
    trims.finished(project)
    return project


def keep(machine, project, target):
    said = machine.zelda(project, "show", "--json").json
    passing = shutil.ignore_patterns("*.lock", "worker.*")
    shutil.copytree(project / ".zelda/runs", target / "runs", ignore=passing)
    shutil.copytree(project / ".zelda/snapshots/objects", target / "snapshots/objects")
    write(target, {"said.json": json.dumps({f"show {said['id']}": said}, indent=1) + "\n"})
    for file in target.rglob("*.json*"):
        file.write_text(file.read_text().replace(str(machine.folder), ""))


def make(machine, target):
    keep(machine, compared(machine), target)
    # A trim has dozens of records that are nearly alike, so they are packed.
    keep(machine, trimmed(machine), unpacked := machine.folder / "trim")
    shutil.make_archive(str(target / "trim"), "gztar", unpacked, owner="root", group="root")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Machine(Path(folder))) as made:
        make(made, Path(__file__).with_name(sys.argv[1]))
