"""This machine as the host of a run's evaluations."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path

from zelda.agent.credentials import find_credentials, read_dotenv, scripted_credentials
from zelda.agent.endpoint import check_endpoint
from zelda.agent.scripted import ScriptedModel
from zelda.config.resolution import ResolvedSuite
from zelda.evaluation import Host
from zelda.metrics.needs import needs_judge
from zelda.process import execute
from zelda.runs.plan import Plan
from zelda.sandbox.sandboxes import Sandboxes
from zelda.workspace.places import repository_of


@contextlib.asynccontextmanager
async def open_host(
    run_id: str,
    plan: Plan,
    suites: Sequence[ResolvedSuite],
    environ: Mapping[str, str],
    project_root: Path,
    project_folder: str = "",
) -> AsyncIterator[Host]:
    """Raises before any money is spent if the agent's or the judge's endpoint is of no use."""
    dotenv = read_dotenv(project_root)
    async with contextlib.AsyncExitStack() as stack:
        if plan.script:
            model = stack.enter_context(ScriptedModel(plan.script))
            credentials = scripted_credentials(model.url, environ)
        else:
            credentials = find_credentials(
                environ, dotenv, suites[0].gateway_url, suites[0].judge_model
            )
            used = [credentials.agent]
            if credentials.judge != credentials.agent and any(map(needs_judge, suites)):
                used.append(credentials.judge)
            await asyncio.gather(*map(check_endpoint, used))

        listed = {name for suite in suites for name in suite.execution.env or []}
        known = {name: value for name, value in {**dotenv, **environ}.items() if name in listed}
        sandboxes = Sandboxes(
            project_root,
            repository_of(project_root, project_folder),
            plan.runtime,
            credentials.withheld_from(environ),
            credentials.withheld_from(dotenv),
            execute,
            run_id=run_id,
            endpoint=credentials.agent.url,
        )
        stack.push_async_callback(sandboxes.close)
        yield Host(credentials.also_blanking(known), sandboxes, execute)
