"""`zelda resume` continues a run."""

from typing import Annotated

import typer

from zelda.cli import options


def resume(
    run: options.RunArgument = "latest",
    trials: Annotated[
        int, typer.Option(metavar="N", min=0, help="Add so many trials of each suite.")
    ] = 0,
    jobs: options.JobsOption = None,
    budget: options.BudgetOption = None,
    scheduler: options.SchedulerOption = None,
    fail_under: options.FailUnderOption = None,
    fail_if_worse: options.FailIfWorseOption = False,
    fail_on: options.FailOnOption = None,
    junit: options.JunitOption = None,
    markdown: options.MarkdownOption = None,
    detach: options.DetachOption = False,
    yes: options.YesOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Do what a run is missing, or add trials to it.

    It works from the run's own snapshot, and only grades where the agent's work is stored.
    """
    from zelda.cli.starting import start_run
    from zelda.cli.watch import RunOutputs
    from zelda.commands.resume import ResumeRequest
    from zelda.commands.resume import resume as resume_run
    from zelda.experiment.gates import Gates
    from zelda.process import execute

    gates = Gates(fail_under=fail_under, fail_if_worse=fail_if_worse, fail_on=fail_on or ())
    request = ResumeRequest(run, trials, jobs, budget, scheduler, gates)
    outputs = RunOutputs(as_json, gates, junit, markdown)
    code = start_run(
        lambda project, dialogue: resume_run(project, request, dialogue, execute),
        outputs,
        yes=yes,
        detach=detach,
    )
    raise typer.Exit(code)
