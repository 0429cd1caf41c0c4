"""Type into `zelda shell`."""

import subprocess

from tests.machine import DONE, Ran, bash, suite

SUITE = suite(setupCommand="echo set up > by-setup")
WORK = [bash("echo agent >> by-setup; rm old"), DONE]


def shell(machine, project, typed):
    running = machine.start(project, "shell", "latest", stdin=subprocess.PIPE)
    out, err = running.communicate(f"{typed}\n", timeout=120)
    assert "Traceback" not in err, err
    return Ran(running.returncode, out, err)


def open_shell(machine, project, typed):
    """One that has done what was typed, and waits for more."""
    running = machine.start(project, "shell", "latest", stdin=subprocess.PIPE)
    running.stdin.write(f"{typed}; echo ready\n")
    running.stdin.flush()
    assert running.stdout.readline() == "ready\n"
    return running


def workspaces(machine):
    return machine.cached("workspaces/*/*/work")
