"""This machine as the host of a run's evaluations."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from zelda.agent.credentials import find_credentials, read_dotenv, scripted_credentials
from zelda.agent.endpoint import check_endpoint
from zelda.agent.scripted import ScriptedModel
from zelda.evaluation import Host, Trial
from zelda.metrics.needs import needs_judge
from zelda.process import execute
from zelda.records.evaluation import Provenance
from zelda.runs.plan import Plan
from zelda.sandbox.host_env import host_environment
from zelda.sandbox.local import LocalSandbox
from zelda.sandbox.protocol import Sandbox
from zelda.workspace.places import project_key, workspaces_folder
from zelda.workspace.workspace import Workspace


@contextlib.asynccontextmanager
async def open_host(
    plan: Plan, project_root: Path, origins: Sequence[Provenance]
) -> AsyncIterator[Host]:
    """Raises before any money is spent if the agent's or the judge's endpoint is of no use."""
    suites = [origin.resolved_suite() for origin in origins]
    with contextlib.ExitStack() as stack:
        if plan.script:
            model = stack.enter_context(ScriptedModel(plan.script))
            credentials = scripted_credentials(model.url, os.environ)
        else:
            credentials = find_credentials(
                os.environ, read_dotenv(project_root), suites[0].gateway_url, suites[0].judge_model
            )
            used = [credentials.agent]
            if credentials.judge != credentials.agent and any(map(needs_judge, suites)):
                used.append(credentials.judge)
            await asyncio.gather(*map(check_endpoint, used))

        depth = len(Path(origins[0].project_folder).parts)
        repository = [project_root.resolve(), *project_root.resolve().parents][depth]
        env = host_environment(credentials.withheld_from(os.environ), repository)
        folder = workspaces_folder(project_key(project_root))

        def workspace(trial: Trial) -> Workspace:
            origin = trial.record.provenance
            assert origin
            place = folder / trial.record.id
            return Workspace(place, origin.repository_name, origin.project_folder, execute)

        def sandbox(trial: Trial, workspace: Workspace) -> Sandbox:
            return LocalSandbox(workspace.folder, workspace.root, workspace.cwd, env, execute)

        yield Host(credentials, env, workspace, sandbox)
