"""Verifies ten suites from history, beside their commands run bare, two at a time on each side."""

import os
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.bench.figures import Row, milliseconds
from tests.bench.grading import cpu_milliseconds
from tests.machine import LOCAL, commit_all, git, tested_by, write

SUITES, JOBS, TRIALS, ROUNDS = 10, 2, 2, 5
# The packages are those of this environment, so the benchmark needs no registry.
SETUP = f"{sys.executable} -m venv --without-pip .venv"
TEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest test_total.py"


def measure(folder):
    root = write(folder / "project", {"zelda.config.yaml": LOCAL, "total.py": "TOTAL = 0\n"})
    git(root, "init", "-q")
    commit_all(root, "Start")
    for number in range(1, SUITES + 1):
        test = f"import total\n\ndef test_total():\n    assert total.TOTAL == {number}\n"
        commit_all(write(root, {"total.py": f"TOTAL = {number}\n", "test_total.py": test}), "Fix")
    for back in range(SUITES):
        ends = {"ref": f"HEAD~{back + 1}", "solution": f"HEAD~{back}"}
        text = tested_by(TEST, setupCommand=SETUP, hiddenTests=["test_total.py"], **ends)
        write(root, {f"zelda/test-{back}.yaml": text})
        git(root, "worktree", "add", "-q", "--detach", str(folder / str(back)), ends["solution"])

    def ours():
        command = [sys.executable, "-m", "zelda", "verify", "--yes", f"--jobs={JOBS}"]
        env = os.environ | {"ZELDA_CACHE_DIR": str(folder / "cache")}
        subprocess.run(command, cwd=root, env=env, check=True, capture_output=True)

    def commands(back):
        def shell(line):
            return subprocess.run(line, shell=True, cwd=folder / str(back), capture_output=True)

        shell(SETUP).check_returncode()
        solved = SUITES - back
        for total in [solved - 1, solved] * TRIALS:
            write(folder / str(back), {"total.py": f"TOTAL = {total}{' ' * total}\n"})
            assert (shell(TEST).returncode == 0) == (total == solved)

    def bare():
        with ThreadPoolExecutor(JOBS) as pool:
            list(pool.map(commands, range(SUITES)))

    def timed(action):
        wall = []
        cpu = cpu_milliseconds(lambda: wall.append(milliseconds(action)))
        return wall[0], cpu

    rounds = [(*timed(ours), *timed(bare)) for _ in range(ROUNDS)]
    figures = [statistics.median(column) for column in zip(*rounds, strict=True)]
    walls, cpus = figures[::2], figures[1::2]
    yield Row("verifying ten suites of one test each, beside their commands, ms", *walls, 1.3)
    yield Row("the same, CPU ms", *cpus, 1.3)
