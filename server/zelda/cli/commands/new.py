"""`zelda new` writes a suite, or suggests commits to make one from."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next
from zelda.errors import Code, ZeldaError

if TYPE_CHECKING:
    from zelda.commands.authoring.from_history import HistoryRequest


def new(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="The suite's name. A commit's subject gives one."),
    ] = None,
    from_commit: Annotated[
        str | None, typer.Option(metavar="REF", help="Draft the suite from this fix.")
    ] = None,
    from_history: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Draft and verify suites until there are N."),
    ] = None,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="List commits that would make good suites.")
    ] = False,
    write_prompt: Annotated[
        bool,
        typer.Option("--write-prompt", help="Have a model write each task. Needs a key."),
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", "-j", metavar="N", min=1, help="Commits to verify at a time. Else up to 4."
        ),
    ] = None,
    backend: options.BackendOption = None,
    yes: options.YesOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Write a suite: blank, from a commit, or many from history."""
    import asyncio

    from zelda.cli.dialogue import TerminalDialogue
    from zelda.cli.drafted import print_draft
    from zelda.commands.authoring.new import blank_suite, suite_from_commit
    from zelda.config.project import load_project
    from zelda.process import execute

    if write_prompt and from_commit is None and not from_history:
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            "--write-prompt belongs to --from-commit or --from-history",
            "Use `zelda new --from-commit REF --write-prompt`.",
        )
    if from_history:
        from zelda.commands.authoring.from_history import HistoryRequest

        if suggest or name is not None or from_commit is not None:
            raise ZeldaError(
                Code.INVALID_ARGUMENT,
                "--from-history chooses its own commits and names",
                "Use `zelda new --from-history N` by itself.",
            )
        request = HistoryRequest(from_history, backend, jobs, write_prompt)
        raise typer.Exit(_from_history(request, yes, as_json))
    if jobs or backend:
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            "--jobs and --backend belong to --from-history",
            "Leave them out: nothing else that `zelda new` does runs a test.",
        )
    if suggest == (name is not None or from_commit is not None):
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            "--suggest takes no name and no commit" if suggest else "Give a name or a commit",
            "Use `zelda new NAME`, `zelda new --from-commit REF [NAME]`, "
            "`zelda new --from-history N` or `zelda new --suggest`.",
        )
    if suggest:
        raise typer.Exit(_suggest(as_json))
    project = load_project(Path.cwd())
    if from_commit is None:
        draft, command = blank_suite(project, name or ""), "run"
    else:
        asking = TerminalDialogue(yes=yes) if write_prompt else None
        draft = asyncio.run(suite_from_commit(project, from_commit, name, execute, asking))
        command = "verify"
    print_draft(draft, command, as_json=as_json)


def _from_history(request: "HistoryRequest", yes: bool, as_json: bool) -> int:
    from zelda.cli.dialogue import TerminalDialogue
    from zelda.cli.stopping import run_until_stopped
    from zelda.commands.authoring.from_history import TAG, suites_from_history
    from zelda.config.project import load_project
    from zelda.process import execute
    from zelda.report.json.commands import HistoryJson
    from zelda.report.terminal.blocks import plain
    from zelda.report.terminal.history import HistoryView

    project, dialogue = load_project(Path.cwd()), TerminalDialogue(yes=yes)
    terminal = console(stderr=as_json)
    view = HistoryView(terminal)
    try:
        result = run_until_stopped(
            lambda: suites_from_history(project, request, dialogue, execute, view.update)
        )
    except KeyboardInterrupt:
        if view.latest:
            terminal.print(plain(f"\n{view.latest.tally}. The same command goes on from here."))
        raise
    finally:
        view.close()
    terminal.print(plain(f"\n{result.tally}.", "bold"))
    if result.shortfall:
        terminal.print(plain(result.shortfall))
    if result.suites:
        print_next("Review their prompts, then run them.", f"zelda run --tag {TAG}")
    if as_json:
        print_json(HistoryJson.of(result))
    return 1 if result.missing else 0


def _suggest(as_json: bool) -> int:
    import asyncio

    from zelda.commands.authoring.suggest import suggest
    from zelda.config.project import load_project
    from zelda.process import execute
    from zelda.report.terminal.suggestions import suggestions_view

    found = asyncio.run(suggest(load_project(Path.cwd()), execute))
    if as_json:
        from zelda.report.json.commands import SuggestedCommitJson, SuggestionsJson

        print_json(SuggestionsJson(commits=[SuggestedCommitJson(**vars(one)) for one in found]))
    elif found:
        console().print(suggestions_view(found))
    else:
        console().print(
            "Found no small commit that changes both code and tests, and has no suite yet.\n"
            "`zelda new --from-commit REF` takes larger ones too."
        )
    return 0 if found else 1
