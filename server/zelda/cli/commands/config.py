"""`zelda config` shows the values in force for a suite."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import print_json, print_next


def config(
    suite: Annotated[str, typer.Argument(metavar="SUITE", help="foo, test-foo or its path.")],
    as_json: options.JsonOption = False,
) -> None:
    """Show every value in force for a suite."""
    import yaml

    from zelda.config.project import load_project, load_suites
    from zelda.report.text import visible

    cwd = Path.cwd()
    resolved = load_suites(load_project(cwd), [suite], cwd)[0]
    if as_json:
        print_json(resolved)
    else:
        text = yaml.safe_dump(resolved.as_json(), sort_keys=False, allow_unicode=True, width=100)
        print(visible(text), end="")
        print_next("See what the agent loads for it.", f"zelda preview {shlex.quote(suite)}")
