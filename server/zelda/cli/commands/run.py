"""`zelda run` gives suites to the agent and grades its work."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options


def run(
    suites: options.SuitesArgument = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="BASELINE",
            help="Compare with the set-up at a git ref, with `none`, or with model:NAME, "
            "effort:LEVEL, version:NUMBER or agent:NAME.",
        ),
    ] = None,
    model: options.ModelOption = None,
    effort: options.EffortOption = None,
    if_changed: Annotated[
        bool,
        typer.Option("--if-changed", help="With --against: if the set-ups are the same, exit 0."),
    ] = False,
    tags: options.TagsOption = None,
    trials: options.TrialsOption = None,
    jobs: options.JobsOption = None,
    budget: options.BudgetOption = None,
    scheduler: options.SchedulerOption = None,
    backend: options.BackendOption = None,
    scripted: options.ScriptedOption = None,
    fail_under: options.FailUnderOption = None,
    fail_if_worse: options.FailIfWorseOption = False,
    fail_on: options.FailOnOption = None,
    junit: options.JunitOption = None,
    markdown: options.MarkdownOption = None,
    phase: options.PhaseOption = None,
    summary: options.SummaryOption = None,
    dry_run: options.DryRunOption = False,
    detach: options.DetachOption = False,
    yes: options.YesOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Grade the agent on suites, or test an edit with --against HEAD.

    The agent works in a throwaway copy of the project, uncommitted edits included.
    """
    from zelda.runs.warm_worker import start_warm_worker

    warm_worker = None if dry_run or detach else start_warm_worker(cluster=bool(scheduler))

    from zelda.cli.starting import report_unchanged, start_new_run
    from zelda.cli.watch import RunOutputs
    from zelda.commands.run import RunRequest
    from zelda.errors import Code, ZeldaError
    from zelda.experiment.gates import Gates

    if fail_if_worse and not against:
        raise typer.BadParameter("it needs --against", param_hint="--fail-if-worse")
    if fail_on and not against:
        raise typer.BadParameter("it needs --against", param_hint="--fail-on")
    if if_changed and not against:
        raise typer.BadParameter("it needs --against", param_hint="--if-changed")
    gates = Gates(fail_under=fail_under, fail_if_worse=fail_if_worse, fail_on=fail_on or ())
    request = RunRequest(
        suites=suites or [],
        cwd=Path.cwd(),
        backend=backend,
        script=scripted,
        tags=tags or [],
        trials=trials,
        jobs=jobs,
        budget_usd=budget,
        phase=phase,
        summary=summary,
        dry_run=dry_run,
        against=against,
        model=model,
        effort=effort,
        scheduler=scheduler,
        gates=gates,
        if_changed=if_changed,
    )
    outputs = RunOutputs(as_json, gates, junit, markdown)
    try:
        code = start_new_run(request, outputs, yes=yes, detach=detach, warm_worker=warm_worker)
    except ZeldaError as error:
        if not (if_changed and error.code is Code.SETUPS_IDENTICAL):
            raise
        code = report_unchanged(f"{error.message}. Nothing was run.", outputs)
    raise typer.Exit(code)
