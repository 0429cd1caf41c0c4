"""Gets a key and a person's approval for a few questions to the judge's model, outside any run."""

import contextlib
import os
from collections.abc import AsyncIterator

from zelda.agents.credentials import read_dotenv
from zelda.agents.registry import project_judge
from zelda.agents.scripted.script import Script
from zelda.commands.dialogue import Dialogue, require_consent
from zelda.commands.preflight.machine import SCRIPTED
from zelda.commands.preflight.questions import about_endpoints
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.grading.judge.judge import Judge
from zelda.process import execute
from zelda.workspace.places import using_store
from zelda.workspace.project_snapshot import snapshot_project


@contextlib.asynccontextmanager
async def open_judge(
    project: Project, plan: str, script: Script | None, dialogue: Dialogue
) -> AsyncIterator[Judge]:
    """`plan` says what will be sent."""
    (agent, model), dotenv = project_judge(project.config), read_dotenv(project.root)
    with using_store(project.root, execute):
        setup = (await snapshot_project(project, agent.layout, execute)).setup
    variables = agent.variables_of(setup)
    with contextlib.ExitStack() as stack:
        if script:
            credentials = stack.enter_context(agent.scripted(script, os.environ))
            dialogue.inform(SCRIPTED)
        else:
            credentials = agent.find_credentials(
                os.environ, dotenv, project.config.gateway_url, model, variables
            )
            for question in about_endpoints(credentials, agent):
                await require_consent(question, project.root, dialogue)
            lines = [plan, f"Using {credentials.judge.source}."]
            for line in lines:
                dialogue.inform(line)
            if not await dialogue.approve("Ask the model?", lines):
                raise ZeldaError(Code.DECLINED, "Nothing was sent", "Answer yes, or pass --yes.")
        credentials = credentials.blanking(dotenv, os.environ, variables).at_home(project.root)
        env = credentials.withheld_from(os.environ)
        yield Judge(agent, model, credentials, env, lambda _, text: dialogue.warn(text))
