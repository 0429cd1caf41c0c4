"""`python -m zelda.worker.watchdog NAME VALUE [COMMAND…]` ends what a killed worker started.

It waits for its standard input to close, which the system does however the worker ends. Until then
it imports nothing, so that it costs a run nothing.
"""

import os
import sys

if __name__ == "__main__" and not sys.stdin.buffer.read():
    from zelda.process import end_marked, start_detached

    _, name, value, *then = sys.argv
    end_marked(name, value)
    if then:
        start_detached(then, env=os.environ, log=None)
