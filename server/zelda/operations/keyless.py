"""Sandboxes for what needs no key, and only must not get one: a shell, and `verify`."""

import os
from pathlib import Path

from zelda.agent.credentials import find_credentials, read_dotenv, scripted_credentials
from zelda.config.project import Project
from zelda.errors import ZeldaError
from zelda.process import Executor
from zelda.sandbox.detection import Runtime
from zelda.sandbox.sandboxes import Sandboxes


def keyless_sandboxes(
    project: Project, repository: Path, runtime: Runtime, execute: Executor
) -> Sandboxes:
    dotenv = read_dotenv(project.root)
    try:
        credentials = find_credentials(os.environ, dotenv, None, project.config.judge_model)
    except ZeldaError:
        credentials = scripted_credentials("", os.environ)
    environ, dotenv = (credentials.withheld_from(env) for env in (os.environ, dotenv))
    return Sandboxes(project.root, repository, runtime, environ, dotenv, execute)
