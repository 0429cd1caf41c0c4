"""Provides the sandboxes of `shell` and `verify`, which need no key and must not get one."""

import os
from pathlib import Path

from zelda.agents.credentials import read_dotenv
from zelda.agents.protocol import Agent
from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import Project
from zelda.errors import ZeldaError
from zelda.process import Executor
from zelda.runs.sign_ins import joined
from zelda.sandbox.detection import Runtime
from zelda.sandbox.sandboxes import Sandboxes


def keyless_sandboxes(
    project: Project,
    repository: Path,
    runtime: Runtime,
    execute: Executor,
    agent: Agent = DEFAULT_AGENT,
) -> Sandboxes:
    dotenv = read_dotenv(project.root)
    try:
        credentials = agent.find_credentials(os.environ, dotenv, None, project.config.judge_model)
    except ZeldaError:
        credentials = agent.no_credentials(os.environ)
    credentials = joined([credentials], os.environ)
    secrets = credentials.blanking(dotenv, os.environ).secrets
    environ, dotenv = (credentials.withheld_from(env) for env in (os.environ, dotenv))
    return Sandboxes(
        agent.program,
        project.root,
        repository,
        runtime,
        environ,
        dotenv,
        execute,
        secrets=secrets,
    )
