"""The `zelda` command: its subcommands, and the one place where an error becomes an exit code.

Subcommands import what they need when they run, so that `--version` and `--help` are quick.
"""

import contextlib
import os
import sys
from typing import Annotated, NoReturn

import typer

from zelda import __version__
from zelda.cli import check, project, results, run
from zelda.cli.output import console, print_json
from zelda.errors import Code, ZeldaError, explain

_NOTHING_FOUND = (Code.NO_SUITES, Code.ID_NOT_FOUND, Code.DECLINED)

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `zelda demo`, which needs no key, then `zelda init` in your project.\n\n"
    "Exit codes: 0 done, whatever the scores; 1 nothing found, or problems found; 2 an error; "
    "130 interrupted.",
)
for command in (
    run.demo,
    project.init,
    check.check,
    check.config,
    project.doctor,
    run.run,
    results.show,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _zelda(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", "-V", help="Print the version.")] = False,
) -> None:
    """Find out whether a change to your Claude Code set-up helped.

    Zelda gives the real agent your tasks in a throwaway copy of your project, and grades its work.
    """
    if version or context.invoked_subcommand is None:
        print(f"zelda {__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(app(standalone_mode=False, prog_name="zelda"))
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    except typer.TyperException as mistake:
        context = getattr(mistake, "ctx", None)
        remedy = f"See `{context.command_path if context else 'zelda'} --help`."
        _fail(ZeldaError(Code.INVALID_ARGUMENT, mistake.format_message(), remedy))
    except Exception as error:
        if os.environ.get("ZELDA_DEBUG"):
            raise
        _fail(explain(error))


def _fail(error: ZeldaError) -> NoReturn:
    from zelda.report.terminal import problem

    with contextlib.suppress(OSError):
        if "--json" in sys.argv:
            print_json({"error": error.as_json()})
        console(stderr=True).print(problem(error.as_json()))
    sys.exit(1 if error.code in _NOTHING_FOUND else 2)
