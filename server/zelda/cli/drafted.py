"""Reports a suite that a command has drafted."""

import os

from zelda.cli.output import console, print_json
from zelda.commands.authoring.new import SuiteDraft
from zelda.report.json.base import ErrorJson
from zelda.report.json.commands import NewSuiteJson
from zelda.report.terminal.blocks import next_view, plain, problem, stack


def print_draft(draft: SuiteDraft, next_command: str, *, as_json: bool) -> None:
    file = os.path.relpath(draft.file)
    for warning in draft.warnings:
        console(stderr=True).print(problem(warning.as_json(), "warning"))
    if as_json:
        warnings = [ErrorJson.of(warning) for warning in draft.warnings]
        print_json(NewSuiteJson(suite=draft.name, file=file, warnings=warnings))
    else:
        command = f"zelda {next_command} {draft.name}"
        step = next_view("Review its prompt and criteria, then try it.", command)
        console().print(stack(plain(f"Created {file}"), step), soft_wrap=True)
