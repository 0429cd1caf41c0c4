"""The `zelda` command starts here, and only here does an error become an exit code."""

import contextlib
import gc
import os
import sys

from zelda import __version__
from zelda.errors import Code, ZeldaError, explain

_NOTHING_FOUND = (Code.NO_SUITES, Code.ID_NOT_FOUND, Code.WORKSPACE_NOT_FOUND, Code.DECLINED)


def main() -> int:
    if sys.argv[1:] == ["--version"]:  # Tools ask this often; it need not wait for the parser.
        print(f"zelda {__version__}")
        return 0
    # Imports and results make many objects and little garbage.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        from zelda.cli.app import dispatch

        return dispatch()
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("ZELDA_DEBUG"):
            raise
        return _fail(explain(error))
    finally:
        gc.freeze()  # Else Python takes a tenth of a second to collect what the exit frees anyway.


def _fail(error: ZeldaError) -> int:
    from zelda.cli.output import console, print_json
    from zelda.report.terminal.blocks import problem

    with contextlib.suppress(OSError):
        if "--json" in sys.argv:
            from zelda.report.json.base import ErrorJson, FailureJson

            print_json(FailureJson(error=ErrorJson.of(error)))
        console(stderr=True).print(problem(error.as_json()))
    return 1 if error.code in _NOTHING_FOUND else 2
