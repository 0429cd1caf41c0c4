"""Several commands share these arguments and options."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def _measures(names: list[str] | None) -> list[str] | None:
    for name in names or ():
        if name not in ("passRate", "time", "cost", "any") and not name.startswith("expect:"):
            raise typer.BadParameter(
                f"'{name}' is no measure. Use passRate, time, cost, expect:NAME or any"
            )
    return names


def _not_empty(text: str | None) -> str | None:
    """A shell's unset variable must not send a cluster's run to this machine."""
    if text is not None and not text.strip():
        raise typer.BadParameter("it is empty")
    return text


IdArgument = Annotated[
    str, typer.Argument(metavar="ID", help="An id, a unique start of one, or latest.")
]
RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", help="An id, a unique start of one, or latest.")
]
SuitesArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="SUITE", help="foo, test-foo or a path. Without any, all."),
]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Ask no questions.")]
ScriptedOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Answer from this script, with no key and no cost."),
]
BackendOption = Annotated[
    Literal["container", "local"] | None,
    typer.Option(help="Use this backend, whatever the files say."),
]
TagsOption = Annotated[
    list[str] | None,
    typer.Option("--tag", metavar="TAG", help="Only suites with this tag. May be repeated."),
]
PiecesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--piece", metavar="PIECE", help="Only this piece, file or folder. May be repeated."
    ),
]
ModelOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Use this model, whatever the files say.")
]
EffortOption = Annotated[
    str | None, typer.Option(metavar="LEVEL", help="Use low, medium, high, xhigh or max effort.")
]
TrialsOption = Annotated[int | None, typer.Option(metavar="N", min=1, help="Trials of each suite.")]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        metavar="N",
        min=1,
        help="Evaluations at a time. Else 4, or all of a cluster's slots.",
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", callback=_not_empty, help="Evaluate on this Dask scheduler's workers."
    ),
]
BudgetOption = Annotated[
    float | None,
    typer.Option(metavar="USD", min=0, help="Start nothing once the run has cost this much."),
]
FailUnderOption = Annotated[
    float | None,
    typer.Option(metavar="PERCENT", min=0, max=100, help="Exit 1 if fewer of the trials pass."),
]
FailIfWorseOption = Annotated[
    bool, typer.Option("--fail-if-worse", help="Exit 1 if the pass rate is worse.")
]
JunitOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the results as JUnit XML.")
]
MarkdownOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write a summary for a pull request.")
]
DetachOption = Annotated[bool, typer.Option("--detach", help="Start the run and return at once.")]
DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="Show the plan and its cost, and run nothing.")
]
PhaseOption = Annotated[str | None, typer.Option(metavar="TEXT", help="Your label for the run.")]
SummaryOption = Annotated[str | None, typer.Option(metavar="TEXT", help="What the run is for.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]


FailOnOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="MEASURE",
        callback=_measures,
        help="Exit 1 if passRate, time, cost, expect:NAME or any is worse. May be repeated.",
    ),
]
