"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def _not_empty(text: str | None) -> str | None:
    """A shell's unset variable must not send a cluster's run to this machine."""
    if text is not None and not text.strip():
        raise typer.BadParameter("it is empty")
    return text


Id = Annotated[str, typer.Argument(metavar="ID", help="An id, a unique start of one, or latest.")]
RunId = Annotated[
    str, typer.Argument(metavar="RUN", help="An id, a unique start of one, or latest.")
]
Suites = Annotated[
    list[str] | None,
    typer.Argument(metavar="SUITE", help="foo, test-foo or a path. Without any, all."),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Ask no questions.")]
Scripted = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Answer from this script, with no key and no cost."),
]
Backend = Annotated[
    Literal["container", "local"] | None,
    typer.Option(help="Use this backend, whatever the files say."),
]
Tags = Annotated[
    list[str] | None,
    typer.Option("--tag", metavar="TAG", help="Only suites with this tag. May be repeated."),
]
Trials = Annotated[int | None, typer.Option(metavar="N", min=1, help="Trials of each suite.")]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        metavar="N",
        min=1,
        help="Evaluations at a time. Else 4, or all of a cluster's slots.",
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", callback=_not_empty, help="Evaluate on this Dask scheduler's workers."
    ),
]
Budget = Annotated[
    float | None,
    typer.Option(metavar="USD", min=0, help="Start nothing once the run has cost this much."),
]
FailUnder = Annotated[
    float | None,
    typer.Option(metavar="PERCENT", min=0, max=100, help="Exit 1 if fewer of the trials pass."),
]
FailIfWorse = Annotated[
    bool, typer.Option("--fail-if-worse", help="Exit 1 if the verdict is worse.")
]
Junit = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results as JUnit XML.")]
Markdown = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write a summary for a pull request.")
]
Detach = Annotated[bool, typer.Option("--detach", help="Start the run and return at once.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show the plan and its cost, and run nothing.")
]
Phase = Annotated[str | None, typer.Option(metavar="TEXT", help="Your label for the run.")]
Summary = Annotated[str | None, typer.Option(metavar="TEXT", help="What the run is for.")]
