"""`zelda cancel` stops a run."""

from pathlib import Path

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next


def cancel(run: options.RunArgument = "latest", as_json: options.JsonOption = False) -> None:
    """Stop a run. Its evaluations keep what they have."""
    import asyncio

    from zelda.config.project import load_project
    from zelda.records.results import Results
    from zelda.report.figures import state_counts
    from zelda.report.json.results import RunJson
    from zelda.runs.ids import find_id
    from zelda.runs.status import cancel_and_wait

    results = Results(load_project(Path.cwd()).results_dir)
    stopped = asyncio.run(cancel_and_wait(results, find_id(results, run, "run")))
    if as_json:
        print_json(RunJson.of(stopped))
    else:
        said = "is cancelled" if stopped.status == "cancelled" else "had already ended"
        console().print(f"{stopped.id} {said}: {state_counts(stopped.evaluations)}.")
        if stopped.status == "cancelled":
            print_next("If you change your mind, take it up again.", f"zelda resume {stopped.id}")
        else:
            print_next("See its result.", f"zelda show {stopped.id}")
