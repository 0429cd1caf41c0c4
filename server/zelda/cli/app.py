"""The subcommands. Each imports what it needs when it runs, so that `--help` is quick."""

import re
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from zelda import __version__
from zelda.cli import (
    check,
    demo,
    experiments,
    history,
    project,
    report,
    results,
    run,
    work,
    workspaces,
)
from zelda.errors import Code, ZeldaError


class _Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        """Without Python's names for the arguments' types, which tell a user nothing."""
        python_type = re.compile(r" <(list\[\w+\]|str|path)>")
        return python_type.sub(lambda found: " " * len(found[0]), super().get_help(ctx))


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
    demo.demo,
    project.init,
    history.new,
    history.verify,
    check.check,
    check.config,
    project.doctor,
    run.run,
    run.resume,
    run.cancel,
    experiments.ablate,
    experiments.preview,
    results.list_,
    results.show,
    workspaces.shell,
    workspaces.clean,
    results.compare,
    report.report,
    work.apply,
    work.rescore,
):
    app.command(command.__name__.rstrip("_"), cls=_Command)(command)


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


def dispatch() -> int:
    """Run the subcommand and give its exit code."""
    try:
        return app(standalone_mode=False, prog_name="zelda") or 0
    except typer.Abort:
        raise KeyboardInterrupt from None
    except typer.TyperException as mistake:
        context = getattr(mistake, "ctx", None)
        remedy = f"See `{context.command_path if context else 'zelda'} --help`."
        raise ZeldaError(Code.INVALID_ARGUMENT, mistake.format_message(), remedy) from None
