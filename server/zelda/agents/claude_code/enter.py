"""`zelda-enter` is what the SDK starts in place of Claude Code.

The SDK takes one executable, and lays its `env` over this process's environment. A sandbox needs
a whole command line, and some variables gone. This takes both from one variable and becomes that
command. It imports little, because every session waits for it.
"""

import json
import os
import signal
import sys

VARIABLE = "ZELDA_ENTER"


def main() -> None:
    if VARIABLE not in os.environ:
        sys.exit("zelda-enter is internal to Zelda. You probably want `zelda`.")
    order = json.loads(os.environ.pop(VARIABLE))
    argv = [*order["argv"], *sys.argv[1:]]
    env = {name: value for name, value in os.environ.items() if name not in order["unset"]}
    if sys.platform == "win32":  # There, exec would return to the SDK at once.
        import subprocess

        sys.exit(subprocess.call(argv, env=env))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on.
    os.setsid()  # An agent's `kill 0` then cannot reach the worker.
    os.execvpe(argv[0], argv, env)
