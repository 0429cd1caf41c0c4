"""What a container adds to an evaluation, beside the engine's own start and stop."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.bench.figures import Row, medians, milliseconds
from tests.engine.private import IMAGE, VARIABLE
from tests.machine import DONE, Machine, bash, tested_by


def measure(folder):
    inside = [sys.executable, "-m", "tests.engine.private", sys.executable, "-m", __spec__.name]
    local, contained, engine = json.loads(subprocess.check_output(inside).splitlines()[-1])
    yield Row("an evaluation in a container, beside one on local, ms", contained, local)
    yield Row("Podman's own run, stop and rm, ms", engine)
    yield Row("what the container adds beyond that, ms", contained - local - engine, target=2000)


def _beside_the_engine(folder):
    machine, podman = Machine(folder), Path(os.environ[VARIABLE], "bin/podman")
    machine.stand_in("podman", f'exec {podman} "$@"')
    files = {"zelda.config.yaml": f"execution: {{image: '{IMAGE}'}}"}
    files |= {f"src/{number}.txt": "text\n" * 200 for number in range(200)}
    project = machine.project(
        {**files, "zelda/test-a.yaml": tested_by("test -f made", setupCommand="true")}
    )
    machine.serve(agent=[bash("touch made"), DONE])

    def evaluation(backend):
        ran = machine.zelda(project, "run", "--backend", backend, "--json")
        assert (ran.only["outcome"], ran.only["executionBackend"]) == ("passed", backend)
        return ran.json["durationMs"]

    def start_and_stop():
        run = ["run", "-d", "--init", "--network=host", "--name=bare", IMAGE, "sleep", "100"]
        for arguments in (run, ["stop", "bare"], ["rm", "bare"]):
            subprocess.run([podman, *arguments], check=True, capture_output=True)

    evaluation("container")  # Fills the volume, which happens once for each version.
    sides = (
        lambda: evaluation("local"),
        lambda: evaluation("container"),
        lambda: milliseconds(start_and_stop),
    )
    return medians(5, *sides)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(_beside_the_engine(Path(scratch))))
