"""`zelda verify` tries suites' checks before and after their solutions."""

from collections.abc import Set
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next
from zelda.errors import Code, ZeldaError

if TYPE_CHECKING:
    from zelda.commands.verify import VerifyRequest
    from zelda.config.project import Project


def verify(
    suites: options.SuitesArgument = None,
    backend: options.BackendOption = None,
    trials: Annotated[
        int, typer.Option(metavar="N", min=1, help="Trials before the solution, and with it.")
    ] = 2,
    jobs: Annotated[
        int, typer.Option("--jobs", "-j", metavar="N", min=1, help="Suites at a time.")
    ] = 1,
    judge: Annotated[
        bool, typer.Option("--judge", help="Measure the judge instead. Needs a key.")
    ] = False,
    scripted: options.ScriptedOption = None,
    yes: options.YesOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Try suites' checks, without a key.

    They should fail before the solution, and pass with it.
    """
    from zelda.cli.dialogue import TerminalDialogue
    from zelda.cli.stopping import run_until_stopped
    from zelda.commands import verify as verifying
    from zelda.config.project import load_project
    from zelda.grading.checks.verification import Verification
    from zelda.process import execute
    from zelda.report.terminal.verification import (
        verification_summary,
        verification_view,
    )

    project, terminal = load_project(Path.cwd()), console(stderr=as_json)
    request = verifying.VerifyRequest(suites or (), Path.cwd(), backend, trials, jobs)
    if judge:
        raise typer.Exit(_verify_judge(project, request, scripted, yes, as_json))
    if scripted:
        remedy = "Leave it out: the checks ask no model."
        raise ZeldaError(Code.INVALID_ARGUMENT, "--scripted belongs to --judge", remedy)

    def show(result: Verification) -> None:
        terminal.print(verification_view(result))

    dialogue = TerminalDialogue(yes=yes)
    results = run_until_stopped(lambda: verifying.verify(project, request, dialogue, execute, show))
    terminal.print(verification_summary(results))
    if as_json:
        from zelda.report.json.commands import VerificationJson, VerifyJson

        print_json(VerifyJson(suites=[VerificationJson.of(result) for result in results]))
    statuses = {result.status for result in results}
    if not as_json:
        _print_next_step(statuses)
    if "error" in statuses:
        raise typer.Exit(2)
    if statuses & {"invalid", "flaky"} or statuses == {"skipped"}:
        raise typer.Exit(1)


def _print_next_step(statuses: Set[str]) -> None:
    if statuses & {"error", "invalid", "flaky"}:
        print_next("Fix the suites that failed, and verify them again.")
    elif statuses == {"skipped"}:
        print_next("Find a commit whose tests could check a suite.", "zelda new --suggest")
    else:
        print_next("Edit your set-up, and see whether that helps.", "zelda run --against HEAD")


def _verify_judge(
    project: "Project", request: "VerifyRequest", scripted: Path | None, yes: bool, as_json: bool
) -> int:
    from zelda.agents.scripted.script import load_script
    from zelda.cli.dialogue import TerminalDialogue
    from zelda.cli.stopping import run_until_stopped
    from zelda.commands.verify_judge import verify_judge
    from zelda.process import execute
    from zelda.report import figures
    from zelda.report.json.commands import VerifyJudgeJson
    from zelda.report.terminal.judge import agreement_view

    script, dialogue = load_script(scripted) if scripted else None, TerminalDialogue(yes=yes)
    found = run_until_stopped(lambda: verify_judge(project, request, script, dialogue, execute))
    cost = figures.cost(found.cost_usd, found.scripted, found.cost_unknown)
    console(stderr=as_json).print(agreement_view(found.agreement, cost))
    if as_json:
        print_json(
            VerifyJudgeJson.of(
                found.agreement,
                found.cost_usd,
                cost_unknown=found.cost_unknown,
                scripted=found.scripted,
            )
        )
    elif found.holds:
        print_next("Edit your set-up, and see whether that helps.", "zelda run --against HEAD")
    else:
        print_next("Reword the criteria that it got wrong, or try another judgeModel.")
    return 0 if found.holds else 1
