"""`zelda rescore` grades stored work again."""

import typer

from zelda.cli import options


def rescore(
    id: options.IdArgument,
    scripted: options.ScriptedOption = None,
    yes: options.YesOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Grade an evaluation or a run again, without running the agent.

    It uses today's criteria, commands and judge, as long as the suite's prompt is the same.
    """
    from zelda.cli.starting import start_run
    from zelda.cli.watch import RunOutputs
    from zelda.commands.rescore import rescore as grade_again
    from zelda.process import execute

    code = start_run(
        lambda project, dialogue: grade_again(project, id, scripted, dialogue, execute),
        RunOutputs(as_json),
        yes=yes,
    )
    raise typer.Exit(code)
