"""A run's overhead with Codex, beside bare `codex exec` sessions."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.agents.contract import project_for, serve
from tests.bench.figures import Row, medians, milliseconds
from tests.bench.results import timed
from tests.differential.codex import bare_command
from tests.machine import DONE, SCRIPTS, Machine, bash, suite


def measure(folder):
    machine = Machine(folder)
    project = project_for(
        machine, "codex", {"zelda/test-a.yaml": suite(), "AGENTS.md": "Be brief."}
    )
    model = serve(machine, agent=[s | {"delay": 0.5} for s in [bash("echo hello")] * 4 + [DONE]])
    command = bare_command(model.url, project, machine.home)

    def session(_):
        subprocess.run(
            command.argv, cwd=project, env=command.env, check=True, capture_output=True, input=b""
        )

    def bare():
        with ThreadPoolExecutor(2) as pool:
            return milliseconds(lambda: list(pool.map(session, range(20))))

    session(0)  # A user's Codex has its home filled already.
    ours = timed(machine, project, SCRIPTS / "zelda", "run", "--trials", "20", "--jobs", "2")
    yield Row("20 evaluations with Codex, two at a time, ms", *medians(3, ours, bare), 1.15)
    machine.close()
