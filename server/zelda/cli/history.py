"""`zelda new` and `zelda verify`."""

import contextlib
import os
import signal
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import JsonFlag, console, print_json
from zelda.errors import Code, ZeldaError


def new(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="The suite's name. A commit's subject gives one."),
    ] = None,
    from_commit: Annotated[
        str | None, typer.Option(metavar="REF", help="Draft the suite from this fix.")
    ] = None,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="List commits that would make good suites.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a suite: a blank one, or a draft from a commit."""
    import asyncio

    from zelda.config.project import load_project
    from zelda.operations.new import blank_suite, suite_from_commit
    from zelda.process import execute
    from zelda.report.terminal import plain, problem

    if suggest == (name is not None or from_commit is not None):
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            "--suggest takes no name and no commit" if suggest else "Give a name or a commit",
            "Use `zelda new NAME`, `zelda new --from-commit REF [NAME]` or `zelda new --suggest`.",
        )
    if suggest:
        raise typer.Exit(_suggest(as_json))
    project = load_project(Path.cwd())
    if from_commit is None:
        draft, command = blank_suite(project, name or ""), "run"
    else:
        draft = asyncio.run(suite_from_commit(project, from_commit, name, execute))
        command = "verify"
    file, warnings = os.path.relpath(draft.file), [one.as_json() for one in draft.warnings]
    for warning in warnings:
        console(stderr=True).print(problem(warning, "warning"))
    if as_json:
        print_json({"suite": draft.name, "file": file, "warnings": warnings})
    else:
        step = f"Next: review its prompt and criteria, then `zelda {command} {draft.name}`."
        console().print(plain(f"Created {file}\n\n{step}"), soft_wrap=True)


def _suggest(as_json: bool) -> int:
    import asyncio

    from zelda.config.project import load_project
    from zelda.operations.suggest import suggest
    from zelda.process import execute
    from zelda.report.suggestions import suggestions_view

    found = asyncio.run(suggest(load_project(Path.cwd()), execute))
    if as_json:
        print_json({"commits": [asdict(one) for one in found]})
    elif found:
        console().print(suggestions_view(found))
    else:
        console().print(
            "Found no small commit that changes both code and tests, and has no suite yet.\n"
            "`zelda new --from-commit REF` takes larger ones too."
        )
    return 0 if found else 1


def verify(
    suites: options.Suites = None,
    backend: options.Backend = None,
    trials: Annotated[
        int, typer.Option(metavar="N", min=1, help="Trials before the solution, and with it.")
    ] = 2,
    yes: options.Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Try suites' checks, without a key.

    They should fail before the solution, and pass with it.
    """
    import asyncio

    from zelda.analysis.verification import Verification
    from zelda.cli.dialogue import TerminalDialogue
    from zelda.config.project import load_project
    from zelda.operations import verify as verifying
    from zelda.process import execute
    from zelda.report.verification import verification_json, verification_summary, verification_view

    project, terminal = load_project(Path.cwd()), console(stderr=as_json)
    request = verifying.VerifyRequest(suites or (), Path.cwd(), backend, trials)

    def show(result: Verification) -> None:
        terminal.print(verification_view(result))

    async def until_told_to_end() -> list[Verification]:
        # Every way to be stopped is a cancel, after which the sandboxes are still removed.
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert task
        with contextlib.suppress(NotImplementedError):  # Windows has only asyncio's own Ctrl-C.
            for name in ("SIGINT", "SIGTERM", "SIGHUP"):
                if signal.getsignal(number := getattr(signal, name)) is not signal.SIG_IGN:
                    loop.add_signal_handler(number, task.cancel)
        return await verifying.verify(project, request, TerminalDialogue(yes=yes), execute, show)

    try:
        results = asyncio.run(until_told_to_end())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    terminal.print(verification_summary(results))
    if as_json:
        print_json({"suites": [verification_json(result) for result in results]})
    statuses = {result.status for result in results}
    if "error" in statuses:
        raise typer.Exit(2)
    if statuses & {"invalid", "flaky"} or statuses == {"skipped"}:
        raise typer.Exit(1)
