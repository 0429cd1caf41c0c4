"""Checks what must hold before a worker starts: git, a place for each suite, a key, and consent."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from zelda.agents.credentials import Credentials, read_dotenv
from zelda.agents.protocol import Agent
from zelda.commands.dialogue import Dialogue, Question, require_consent
from zelda.commands.preflight.devcontainer import devcontainer_questions
from zelda.commands.preflight.questions import ON_THE_HOST, about_endpoints, about_outsiders
from zelda.config.models import Backend
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError
from zelda.git import git_version
from zelda.process import Executor
from zelda.runs.plan import DEFAULT_JOBS
from zelda.runs.sign_ins import needed_agents, sign_ins, working_agents
from zelda.sandbox.container.network import first_hop, is_loopback, require_loopback
from zelda.sandbox.detection import Runtime, detect_runtime, inside_container
from zelda.sandbox.placement import choose_backend
from zelda.setup.layout import Outsider

SCRIPTED = "The model is scripted: no key is used, and nothing is paid."


@dataclass(frozen=True)
class Preflight:
    runtime: Runtime
    backends: list[Backend]
    """There is one for each suite."""
    questions: list[Question]
    key_source: str = ""
    jobs: int = DEFAULT_JOBS
    """This many evaluations run at a time, unless told otherwise."""

    async def ask(
        self, project: Project, outsiders: Sequence[Outsider], dialogue: Dialogue
    ) -> None:
        """This comes last before anything runs, so only here is a fallback certain."""
        if ON_THE_HOST in self.questions:
            dialogue.warn(self.runtime.fallback_warning)
        for question in [*self.questions, *about_outsiders(outsiders)]:
            await require_consent(question, project.root, dialogue)
        dialogue.inform(self.key_source)


async def run_preflight(
    project: Project,
    suites: Sequence[ResolvedSuite],
    dialogue: Dialogue,
    execute: Executor,
    *,
    scripted: bool,
    needs_key: bool = True,
    variables: Mapping[str, str] | None = None,
) -> Preflight:
    """`variables` are those of the project's set-up, which can name another endpoint."""
    require_agents(suites)
    ground = await _sandboxes(project, suites, dialogue, execute)
    found: dict[Agent, Credentials] = {}
    if scripted:
        ground = replace(ground, key_source=SCRIPTED)
    else:
        try:
            found = sign_ins(suites, os.environ, read_dotenv(project.root), variables)
        except ZeldaError as error:
            if needs_key:
                raise
            return replace(ground, key_source=f"{error.message}.")
        asked = [one for agent, own in found.items() for one in about_endpoints(own, agent)]
        ground = replace(
            ground, questions=[*ground.questions, *asked], key_source=f"Using {sources(found)}."
        )
        if "container" in ground.backends:
            for warning in container_warnings(suites, found):
                dialogue.warn(warning)
    if shares_network(ground.runtime, suites, found):
        if not inside_container():
            require_loopback(ground.runtime)
        dialogue.warn("The model is on this machine's loopback, so containers share its network.")
    return ground


async def check_sandboxes(
    project: Project, suites: Sequence[ResolvedSuite], dialogue: Dialogue, execute: Executor
) -> Preflight:
    """Does the part that needs no model, for a command that goes on to start its sandboxes."""
    preflight = await _sandboxes(project, suites, dialogue, execute)
    if ON_THE_HOST in preflight.questions:
        dialogue.warn(preflight.runtime.fallback_warning)
    return preflight


async def _sandboxes(
    project: Project, suites: Sequence[ResolvedSuite], dialogue: Dialogue, execute: Executor
) -> Preflight:
    await git_version(execute)
    wants_container = any(suite.execution.backend == "container" for suite in suites)
    runtime = await detect_runtime(execute) if wants_container else Runtime(None)
    backends = [choose_backend(suite.execution, project.root, runtime) for suite in suites]
    questions = await devcontainer_questions(project, suites, runtime, execute)
    if wants_container and runtime.name is None:
        questions.append(ON_THE_HOST)
    dotenv = read_dotenv(project.root)
    for name in unset_variables(suites, dotenv):
        dialogue.warn(f"execution.env lists {name}, which is not in the environment or .env.")
    for agent in working_agents(suites):
        for sentence in agent.ignored_variables({**dotenv, **os.environ}):
            dialogue.warn(sentence)
    return Preflight(runtime, backends, questions)


def require_agents(suites: Sequence[ResolvedSuite]) -> None:
    for agent in needed_agents(suites):
        agent.program.require_fetchable()


def sources(found: Mapping[Agent, Credentials]) -> str:
    return " and ".join(credentials.agent.source for credentials in found.values())


def container_warnings(
    suites: Sequence[ResolvedSuite], found: Mapping[Agent, Credentials]
) -> list[str]:
    return [said for agent in working_agents(suites) if (said := found[agent].container_warning)]


def unset_variables(suites: Sequence[ResolvedSuite], dotenv: Mapping[str, str]) -> list[str]:
    listed = {name for suite in suites for name in suite.execution.env or []}
    return sorted(listed - os.environ.keys() - dotenv.keys())


def shares_network(
    runtime: Runtime, suites: Sequence[ResolvedSuite], found: Mapping[Agent, Credentials]
) -> bool:
    """`found` is empty for the scripted model."""
    used = [found[agent].agent for agent in working_agents(suites) if found]
    loopback = not used or any(is_loopback(first_hop(one.url, one.proxy)) for one in used)
    return bool(runtime.name) and loopback and not runtime.in_virtual_machine
