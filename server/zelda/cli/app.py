"""Gather the subcommands into one parser, grouped as `zelda --help` shows them."""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from zelda import __version__
from zelda.cli.commands.ablate import ablate
from zelda.cli.commands.apply import apply
from zelda.cli.commands.audit import audit
from zelda.cli.commands.cancel import cancel
from zelda.cli.commands.check import check
from zelda.cli.commands.clean import clean
from zelda.cli.commands.compare import compare
from zelda.cli.commands.config import config
from zelda.cli.commands.demo import demo
from zelda.cli.commands.doctor import doctor
from zelda.cli.commands.draft import draft
from zelda.cli.commands.init import init
from zelda.cli.commands.list import list_
from zelda.cli.commands.new import new
from zelda.cli.commands.overrule import overrule
from zelda.cli.commands.preview import preview
from zelda.cli.commands.report import report
from zelda.cli.commands.rescore import rescore
from zelda.cli.commands.resume import resume
from zelda.cli.commands.run import run
from zelda.cli.commands.shell import shell
from zelda.cli.commands.show import show
from zelda.cli.commands.trim import trim
from zelda.cli.commands.verify import verify
from zelda.errors import Code, ZeldaError

_GROUPS: dict[str, Sequence[Callable[..., None]]] = {
    "Is my set-up broken or out of date? (needs nothing)": (check,),
    "Does the agent follow it? (needs the sessions that you already had)": (audit, draft),
    "Did my edit help? (needs suites, and a key to run them)": (init, new, verify, preview, run),
    "What can I delete? (needs the same, and many more evaluations)": (trim, ablate),
    "Results": (show, list_, report, compare, apply, shell, rescore, overrule),
    "Other commands": (demo, doctor, config, resume, cancel, clean),
}


def _name(command: Callable[..., None]) -> str:
    return command.__name__.rstrip("_")


class _Overview(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List each command under the question that it helps to answer."""
        width = max(map(len, self.commands))
        for title, commands in _GROUPS.items():
            formatter.write(f"\n{title}\n")
            listed = (self.commands[_name(command)] for command in commands)
            with formatter.indentation():
                formatter.write_dl(
                    [(f"{one.name:{width}}", one.get_short_help_str(limit=200)) for one in listed]
                )


class _Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        """Leave out Python's names for the arguments' types, which tell a user nothing."""
        python_type = re.compile(r" <(list\[\w+\]|str|path)>")
        return python_type.sub(lambda found: " " * len(found[0]), super().get_help(ctx))


app = typer.Typer(
    cls=_Overview,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `zelda demo`, which needs no key, then `zelda check` in your repository.\n\n"
    "Exit codes: 0 done, whatever the scores; 1 nothing found, or problems found; 2 an error; "
    "130 interrupted.",
)
for command in chain.from_iterable(_GROUPS.values()):
    app.command(_name(command), cls=_Command)(command)


@app.callback(invoke_without_command=True)
def _zelda(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", "-V", help="Print the version.")] = False,
) -> None:
    """Find out whether a change to your agent's set-up helped.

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
