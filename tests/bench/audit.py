"""Times an audit beside a plain `json.loads` loop over the same logs, and weighs its memory.

With ZELDA_BENCH_SESSIONS and ZELDA_BENCH_PROJECT, it also times it on those logs of that project.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from tests.bench.figures import Row, medians
from tests.machine import DONE, SCRIPTS, Machine, bash
from tests.past_sessions import have_session, logs_of, written

SESSIONS = 100
RULES = """\
Use `uv` instead of `pip`. Never edit `gen/`.
Run `make lint` before you finish. Run `make test` before committing.
"""
# A process starts out with its parent's peak, so a small parent stands between us and the audit.
WEIGH = """\
import os, sys
print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)
"""


def measure(folder):
    with contextlib.closing(Machine(folder)) as machine:
        project = machine.project({"CLAUDE.md": RULES})
        log = _one_session(machine, project)
        few, many = (_copies(log, folder, count) for count in (SESSIONS, 10 * SESSIONS))
        yield from _timed(f"{10 * SESSIONS:,} scripted sessions", project, many, machine)
        peaks = [_peak_megabytes(machine, project, logs) for logs in (many, few)]
        yield Row(
            f"peak memory with {10 * SESSIONS:,} sessions, beside {SESSIONS}, MB", *peaks, 1.2
        )
        real = [os.environ.get(f"ZELDA_BENCH_{name}") for name in ("PROJECT", "SESSIONS")]
        if all(real):
            yield from _timed("real sessions", *map(Path, real), machine)
        else:
            print("No real sessions: set ZELDA_BENCH_SESSIONS and _PROJECT.", file=sys.stderr)


def _one_session(machine, project):
    machine.stand_in("make", "seq 300")
    steps = []
    for number in range(10):
        file = project / f"src/part{number}.py"
        steps += [written(file, "total = sum(prices)  # In cents.\n" * 100)]
        steps += [bash(f"cat {file}"), bash(f"make lint FILE=COPY-{number} 2>&1 | tail -50")]
    machine.serve(agent=[*steps, bash("make test"), DONE])
    have_session(machine, project, "Write the parts.")
    (log,) = logs_of(machine).rglob("*.jsonl")
    return log.read_bytes()


def _copies(log, folder, count):
    """Each copy gets ids and shell lines of its own, so that no cache spares any work."""
    template = re.sub(rb"[0-9a-f]{8}(?=-[0-9a-f]{4}-)|COPY|(?<=src/)part", b"\0", log)
    (logs := folder / f"logs-{count}").mkdir()
    for number in range(count):
        (logs / f"{number}.jsonl").write_bytes(template.replace(b"\0", b"%08x" % number))
    return logs


def _timed(what, project, logs, machine):
    def audit(*, first):
        if first:
            shutil.rmtree(machine.home / ".cache/zelda/audits", ignore_errors=True)
        command = [sys.executable, "-m", __name__, project, logs]
        return float(subprocess.check_output(command, env=machine.env))

    def loop():
        started = _cpu_milliseconds()
        for file in logs.rglob("*.jsonl"):
            with file.open("rb") as lines:
                for line in lines:
                    try:  # noqa: SIM105 (The peer is to be as quick as it can.)
                        json.loads(line)
                    except ValueError:
                        pass
        return _cpu_milliseconds() - started

    first, repeat, peer = medians(3, lambda: audit(first=True), lambda: audit(first=False), loop)
    size = sum(file.stat().st_size for file in logs.rglob("*.jsonl")) / 1e6
    yield Row(f"a first audit of {what} ({size:,.0f} MB), CPU ms", first, peer, 1.5)
    yield Row("a repeat, CPU ms", repeat, peer, 0.1)


def _peak_megabytes(machine, project, logs):
    shutil.rmtree(machine.home / ".cache/zelda/audits", ignore_errors=True)
    command = [SCRIPTS / "zelda", "audit", "--sessions", logs, "--json"]
    output = subprocess.check_output(
        [sys.executable, "-S", "-c", WEIGH, *command], cwd=project, env=machine.env
    )
    audit, peak = output.rsplit(maxsplit=1)
    assert json.loads(audit)["sessions"] == len(list(logs.iterdir()))
    return int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def _cpu_milliseconds():
    """Counts git's time too."""
    times = os.times()
    return (time.process_time() + times.children_user + times.children_system) * 1000


def _audit_after_start_up(project, logs):
    import markdown_it  # noqa: F401

    from zelda.agents.registry import DEFAULT_AGENT
    from zelda.commands.audit import Auditor

    assert DEFAULT_AGENT.logs
    started = _cpu_milliseconds()
    assert Auditor(project, DEFAULT_AGENT, os.environ, logs).audit().sessions
    print(_cpu_milliseconds() - started)


if __name__ == "__main__":
    _audit_after_start_up(*map(Path, sys.argv[1:]))
