"""Finds what a person must know about a devcontainer before an agent works in it."""

import os
from collections.abc import Sequence
from pathlib import Path

from zelda.agents.credentials import read_dotenv
from zelda.commands.dialogue import Question
from zelda.config.discovery import repository_root
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.process import Executor
from zelda.sandbox.container.source import SANDBOX_LABEL
from zelda.sandbox.detection import Runtime
from zelda.sandbox.devcontainer.cli import DevcontainerCli, cli_environment, find_cli, missing_cli
from zelda.sandbox.devcontainer.definition import find_definition
from zelda.sandbox.devcontainer.risks import risks
from zelda.sandbox.devcontainer.source import compose_model_of

_REMEDY = "Give execution.devcontainer a configuration without these, or set execution.image."


async def devcontainer_questions(
    project: Project, suites: Sequence[ResolvedSuite], runtime: Runtime, execute: Executor
) -> list[Question]:
    """Raises when the CLI or a configuration is missing or unreadable. Starts nothing."""
    known = {**read_dotenv(project.root), **os.environ}
    repository = repository_root(project.root.resolve())
    questions, seen = [], set()
    for suite in suites:
        setting, names = suite.execution.devcontainer, tuple(suite.execution.env or ())
        if not (setting and runtime.name and suite.execution.backend == "container"):
            continue
        if not (program := find_cli()):
            raise missing_cli()
        if suite.repo or suite.ref:
            questions.append(unseen(suite))
        elif (setting, names) not in seen:
            seen.add((setting, names))
            found = find_definition(setting, project.root, repository)
            env = cli_environment(os.environ, {n: known[n] for n in names if n in known})
            # No container has this label, so the user's own is not even inspected.
            labels = {SANDBOX_LABEL: "none"}
            cli = DevcontainerCli(
                program, runtime.name, execute, env, found.folder, found.file, labels
            )
            questions += await _about(cli, repository)
    return list(dict.fromkeys(questions))


async def _about(cli: DevcontainerCli, repository: Path) -> list[Question]:
    # It is read without merging first, because the errors of a merge say less.
    model = await compose_model_of(cli, await cli.read_configuration())
    found = risks(await cli.read_configuration(merged=True), model, repository)
    if not found:
        return []
    name = cli.file.relative_to(repository).as_posix()
    text = f"Run the agent in a devcontainer that weakens its isolation?\n{name}:"
    text += "".join(f"\n- {risk}" for risk in found)
    return [Question(text, text, _REMEDY)]


def unseen(suite: ResolvedSuite) -> Question:
    """Asks about a devcontainer that is not in the working tree, or starts on another machine."""
    origin = " at ".join(filter(None, [suite.repo, suite.ref])) or "this project"
    return Question(
        f"Run the agent in the devcontainer of {origin}?\nZelda has not checked it. It may be "
        "privileged, mount its host's files or run a command there.",
        f"devcontainer of {origin}",
        "Set execution.image for that suite.",
    )
