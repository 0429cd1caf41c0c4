"""Ends what a worker started, when the worker is killed and cannot.

It waits for its standard input to close, which the system does however the worker ends.
"""

import sys

MARK = "ZELDA_WORKER"

if __name__ == "__main__" and not sys.stdin.buffer.read():
    from zelda.process import end_marked

    end_marked(MARK, sys.argv[1])
