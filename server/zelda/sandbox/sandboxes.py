"""Opens this machine's sandboxes for one run. It is the one place that knows all their kinds."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from zelda.blanking import Secrets
from zelda.concurrency import Once
from zelda.config.models import Backend
from zelda.config.resolution import ResolvedSuite
from zelda.process import Executor
from zelda.sandbox.container import package_cache
from zelda.sandbox.container.agent_volume import volume_name
from zelda.sandbox.container.engine import Engine
from zelda.sandbox.container.image import ImageSource
from zelda.sandbox.container.network import Network, network_for
from zelda.sandbox.container.sandbox import ContainerSandbox
from zelda.sandbox.container.source import (
    PROJECT_LABEL,
    RUN_LABEL,
    SANDBOX_LABEL,
    ContainerSource,
    ContainerSpec,
    Progress,
)
from zelda.sandbox.detection import Runtime, inside_container
from zelda.sandbox.devcontainer.source import DevcontainerSource
from zelda.sandbox.local import LocalSandbox, host_environment
from zelda.sandbox.placement import find_agentbox
from zelda.sandbox.protocol import AgentProgram, Sandbox
from zelda.workspace.places import project_key
from zelda.workspace.workspace import Workspace


class Sandboxes:
    def __init__(
        self,
        program: AgentProgram,
        project_root: Path,
        repository: Path,
        runtime: Runtime,
        environ: Mapping[str, str],
        dotenv: Mapping[str, str],
        execute: Executor,
        *,
        run_id: str = "",
        endpoint: str = "",
        secrets: Secrets | None = None,
    ) -> None:
        """Neither `environ` nor `dotenv` holds credentials. `endpoint` is the agent's.

        The `secrets` are blanked in the output of every command.
        """
        self.project = project_key(project_root)
        self.local_env = host_environment(environ, repository)
        self._program = program
        self._root = project_root
        self._runtime = runtime
        self._environ = environ
        self._known = {**dotenv, **environ}
        self._execute = execute
        self._run_id = run_id
        self._endpoint = endpoint
        self._secrets = secrets or Secrets(dotenv, environ)
        labels = {PROJECT_LABEL: self.project, RUN_LABEL: run_id}
        self._cache = package_cache.PackageCache(f"zelda-cache-{self.project}-{run_id}", labels)
        self._network = Once[Network]()
        self._volumes: dict[str, Once[None]] = defaultdict(Once)
        self._sources: dict[tuple[object, ...], ContainerSource] = {}

    async def open(
        self,
        suite: ResolvedSuite,
        backend: Backend,
        workspace: Workspace,
        progress: Progress,
        *,
        one_of_many: bool = False,
        temporary_folder: str | None = None,
    ) -> Sandbox:
        """Returns a sandbox yet to be started. `one_of_many` will install the same as others.

        A local one uses `temporary_folder` in place of this machine's. A container has its own.
        """
        listed = {
            name: self._known[name] for name in suite.execution.env or [] if name in self._known
        }
        program = self._program.at_version(suite.execution.agent_version)
        if backend == "local":
            await program.fetch(self._execute, progress)
            env = listed | self.local_env
            if temporary_folder:
                env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary_folder)
            return LocalSandbox(
                program,
                workspace.folder,
                workspace.root,
                workspace.cwd,
                env,
                self._execute,
                self._secrets,
            )
        assert self._runtime.name
        engine = Engine(self._runtime.name, self._execute, self._environ)
        volume = volume_name(program)
        await self._volumes[volume].get(lambda: engine.ensure_volume(volume))
        network = await self._network.get(lambda: self._find_network(engine))
        name = sandbox_name(workspace.folder)
        labels = {PROJECT_LABEL: self.project, RUN_LABEL: self._run_id, SANDBOX_LABEL: name}
        if self._runtime.orbstack:
            labels["dev.orbstack.domains"] = f"{name}.local"
        cache = None
        if one_of_many and suite.setup_command and not suite.execution.devcontainer:
            cache, listed = await self._cache.volume(engine), package_cache.VARIABLES | listed
        order = ContainerSpec(name, labels, network, workspace, progress, program, cache)
        return ContainerSandbox(
            engine, self._source(suite, engine, listed), order, listed, self._secrets
        )

    async def close(self) -> None:
        """Removes what the run's evaluations shared."""
        for source in self._sources.values():
            await source.close()
        await self._cache.close()

    async def _find_network(self, engine: Engine) -> Network:
        return await network_for(
            self._endpoint, engine, self._runtime, in_container=inside_container()
        )

    def _source(
        self, suite: ResolvedSuite, engine: Engine, listed: Mapping[str, str]
    ) -> ContainerSource:
        execution = suite.execution
        key: tuple[object, ...]
        if setting := execution.devcontainer:
            # Another commit, or other variables, may build another image.
            key = ("devcontainer", setting, suite.repo, suite.ref, *sorted(listed))
            return self._sources.setdefault(key, DevcontainerSource(engine, setting, listed))
        key = (execution.image, execution.agentbox_path)
        if key not in self._sources:
            image = execution.image or find_agentbox(execution.agentbox_path, self._root)
            self._sources[key] = ImageSource(engine, image)
        return self._sources[key]


def sandbox_name(folder: Path) -> str:
    return f"zelda-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]}"
