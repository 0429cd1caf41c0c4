"""Makes this machine the host of a run's evaluations."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from zelda.agents.credentials import Credentials, read_dotenv
from zelda.agents.installs import Installs
from zelda.agents.protocol import Agent
from zelda.agents.registry import agent_of, judge_of
from zelda.blanking import Secrets
from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError
from zelda.evaluation import Host
from zelda.grading.score import needs_judge
from zelda.process import execute
from zelda.runs.plan import Plan
from zelda.runs.sign_ins import joined, needed_agents, sign_ins, working_agents
from zelda.sandbox.container.network import first_hop
from zelda.sandbox.sandboxes import Sandboxes
from zelda.workspace.places import remove_tree, repository_of, seeds_folder

HostFor = Callable[[ResolvedSuite], Host]
"""Gives the host with the agent and the judge of one of the run's suites."""


@contextlib.asynccontextmanager
async def open_host(
    run_id: str,
    plan: Plan,
    suites: Sequence[ResolvedSuite],
    environ: Mapping[str, str],
    project_root: Path,
    project_variables: Mapping[str, str],
    project_folder: str = "",
    *,
    at_home: bool = False,
    needs_model: bool = True,
) -> AsyncIterator[HostFor]:
    """Raises before any money is spent if the agent's or the judge's endpoint is of no use.

    `at_home` says that this is the user's machine, where the project's command for a key may run.
    Without `needs_model`, no key is asked for, and one that is there is still kept from the checks.
    """
    dotenv = read_dotenv(project_root)
    async with contextlib.AsyncExitStack() as stack:
        if script := plan.script:
            agents = needed_agents(suites)
            each = {one: stack.enter_context(one.scripted(script, environ)) for one in agents}
        else:
            try:
                each = sign_ins(suites, environ, dotenv, project_variables)
            except ZeldaError:
                if needs_model:
                    raise
                each = {agent: agent.no_credentials(environ) for agent in needed_agents(suites)}
        if at_home:
            each = {agent: own.at_home(project_root) for agent, own in each.items()}
        shared = joined(list(each.values()), environ).blanking(dotenv, environ, project_variables)
        if needs_model and not plan.script:
            await _check_endpoints(suites, each, shared.secrets)

        sandboxes = {}
        for agent in working_agents(suites):
            endpoint = first_hop(each[agent].agent.url, each[agent].agent.proxy)
            sandboxes[agent] = Sandboxes(
                agent.program,
                project_root,
                repository_of(project_root, project_folder),
                plan.runtime,
                shared.withheld_from(environ),
                shared.withheld_from(dotenv),
                execute,
                run_id=run_id,
                endpoint=endpoint if needs_model else "",
                secrets=shared.secrets,
            )
            stack.push_async_callback(sandboxes[agent].close)
        first = next(iter(sandboxes.values()))
        # What a killed worker leaves among its run's seeds is cleaned with them.
        downloads = seeds_folder(first.project) / run_id / f"installs-{uuid.uuid4().hex[:8]}"
        stack.callback(remove_tree, downloads)
        installs = Installs(downloads, first.local_env, execute)

        def host_for(suite: ResolvedSuite) -> Host:
            agent = agent_of(suite.execution)
            judge = judge_of(suite) if judge_of(suite) in each else agent
            credentials = replace(shared, agent=each[agent].agent, judge=each[judge].judge)
            return Host(agent, credentials, sandboxes[agent], execute, installs, judge)

        yield host_for


async def _check_endpoints(
    suites: Sequence[ResolvedSuite], each: Mapping[Agent, Credentials], secrets: Secrets
) -> None:
    used = [(agent, each[agent].agent) for agent in working_agents(suites)]
    for judge in {judge_of(suite) for suite in suites if needs_judge(suite)}:
        if (judge, each[judge].judge) not in used:
            used.append((judge, each[judge].judge))
    signed_in = [(agent, await access.signed_in(secrets)) for agent, access in used]
    await asyncio.gather(*(agent.check_endpoint(access) for agent, access in signed_in))
