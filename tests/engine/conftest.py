import os
import subprocess
from pathlib import Path

import pytest

from tests.engine.private import VARIABLE
from tests.surroundings import require


class Podman:
    def __init__(self, program):
        self.program = program

    def __call__(self, *arguments):
        return subprocess.check_output([self.program, *arguments], text=True).strip()

    def holding(self, label):
        """The containers, volumes and networks that carry a label."""
        listings = (["ps", "--all"], ["volume", "ls"], ["network", "ls"])
        return [
            id
            for words in listings
            for id in self(*words, "-q", "--filter", f"label={label}").split()
        ]


@pytest.fixture
def podman(machine):
    """The private engine, which the machine's commands find too."""
    if VARIABLE not in os.environ:
        pytest.skip("runs under `python -m tests.engine.private`, as in `make test`")
    program = Path(os.environ[VARIABLE], "bin/podman")
    machine.stand_in("podman", f'exec {program} "$@"')
    return Podman(program)


@pytest.fixture
def devcontainer(machine, podman, monkeypatch):
    """The real CLI, on the machine's PATH and on this process's."""
    for name in ("node", "devcontainer"):
        (machine.bin / name).symlink_to(require(name))
    monkeypatch.setenv("PATH", machine.env["PATH"])
