"""What must hold before a worker starts: git, a place for each suite, a key, and consent."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from zelda.agent.credentials import Credentials, find_credentials, read_dotenv
from zelda.config.models import Backend
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError
from zelda.git import git_version
from zelda.metrics.needs import needs_judge
from zelda.operations.devcontainer import devcontainer_questions
from zelda.operations.dialogue import Dialogue, Question, require_consent
from zelda.operations.questions import ON_THE_HOST, about_endpoints, about_servers
from zelda.process import Executor
from zelda.runs.plan import DEFAULT_JOBS
from zelda.sandbox.detection import NO_RUNTIME, Runtime, detect_runtime
from zelda.sandbox.network import is_loopback
from zelda.sandbox.placement import choose_backend
from zelda.setup.mcp import McpServer

SCRIPTED = "The model is scripted: no key is used, and nothing is paid."


@dataclass(frozen=True)
class Ground:
    runtime: Runtime
    backends: list[Backend]
    """One for each suite."""
    questions: list[Question]
    key_source: str = ""
    jobs: int = DEFAULT_JOBS
    """How many evaluations it takes at a time, unless told otherwise."""

    async def ask(self, project: Project, servers: Sequence[McpServer], dialogue: Dialogue) -> None:
        for question in [*self.questions, *about_servers(servers)]:
            await require_consent(question, project.root, dialogue)
        dialogue.inform(self.key_source)


async def survey(
    project: Project,
    suites: Sequence[ResolvedSuite],
    dialogue: Dialogue,
    execute: Executor,
    *,
    scripted: bool,
    needs_key: bool = True,
) -> Ground:
    ground, credentials = await survey_sandboxes(project, suites, dialogue, execute), None
    if scripted:
        ground = replace(ground, key_source=SCRIPTED)
    else:
        try:
            credentials = credentials_for(suites, read_dotenv(project.root))
        except ZeldaError as error:
            if needs_key:
                raise
            return replace(ground, key_source=f"{error.message}.")
        questions = [*ground.questions, *about_endpoints(credentials)]
        ground = replace(
            ground, questions=questions, key_source=f"Using {credentials.agent.source}."
        )
    if shares_network(ground.runtime, credentials):
        dialogue.warn("The model is on this machine's loopback, so containers share its network.")
    return ground


async def survey_sandboxes(
    project: Project, suites: Sequence[ResolvedSuite], dialogue: Dialogue, execute: Executor
) -> Ground:
    """The part that needs no model."""
    await git_version(execute)
    wants_container = any(suite.execution.backend == "container" for suite in suites)
    runtime = await detect_runtime(execute) if wants_container else Runtime(None)
    backends = [choose_backend(suite.execution, project.root, runtime) for suite in suites]
    questions = await devcontainer_questions(project, suites, runtime, execute)
    if wants_container and runtime.name is None:
        dialogue.warn(NO_RUNTIME + f"\nCause: {runtime.cause}" * bool(runtime.cause))
        questions.append(ON_THE_HOST)
    for name in unset_variables(suites, read_dotenv(project.root)):
        dialogue.warn(f"execution.env lists {name}, which is not in the environment or .env.")
    return Ground(runtime, backends, questions)


def credentials_for(suites: Sequence[ResolvedSuite], dotenv: Mapping[str, str]) -> Credentials:
    gateway = suites[0].gateway_url if any(map(needs_judge, suites)) else None
    return find_credentials(os.environ, dotenv, gateway, suites[0].judge_model)


def unset_variables(suites: Sequence[ResolvedSuite], dotenv: Mapping[str, str]) -> list[str]:
    listed = {name for suite in suites for name in suite.execution.env or []}
    return sorted(listed - os.environ.keys() - dotenv.keys())


def shares_network(runtime: Runtime, credentials: Credentials | None) -> bool:
    """`credentials` is None for the scripted model."""
    loopback = is_loopback(credentials.agent.url) if credentials else True
    return bool(runtime.name) and loopback and not runtime.in_virtual_machine
