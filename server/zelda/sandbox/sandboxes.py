"""This machine's sandboxes for one run: the one place that knows all their kinds."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from zelda.config.models import Backend
from zelda.config.resolution import ResolvedSuite
from zelda.once import Once
from zelda.process import Executor
from zelda.sandbox import package_cache
from zelda.sandbox.claude_volume import volume_name
from zelda.sandbox.container import ContainerSandbox
from zelda.sandbox.detection import Runtime, inside_container
from zelda.sandbox.devcontainer import DevcontainerSource
from zelda.sandbox.engine import Engine
from zelda.sandbox.host_env import host_environment
from zelda.sandbox.image import ImageSource
from zelda.sandbox.local import LocalSandbox
from zelda.sandbox.network import Network, network_for
from zelda.sandbox.placement import find_agentbox
from zelda.sandbox.protocol import Sandbox
from zelda.sandbox.source import PROJECT_LABEL, RUN_LABEL, SANDBOX_LABEL, Order, Progress, Source
from zelda.workspace.places import project_key
from zelda.workspace.workspace import Workspace


class Sandboxes:
    def __init__(
        self,
        project_root: Path,
        repository: Path,
        runtime: Runtime,
        environ: Mapping[str, str],
        dotenv: Mapping[str, str],
        execute: Executor,
        *,
        run_id: str = "",
        endpoint: str = "",
    ) -> None:
        """Neither `environ` nor `dotenv` holds credentials. `endpoint` is the agent's."""
        self.project = project_key(project_root)
        self.local_env = host_environment(environ, repository)
        self._root = project_root
        self._runtime = runtime
        self._environ = environ
        self._known = {**dotenv, **environ}
        self._execute = execute
        self._run_id = run_id
        self._endpoint = endpoint
        labels = {PROJECT_LABEL: self.project, RUN_LABEL: run_id}
        self._cache = package_cache.PackageCache(f"zelda-cache-{self.project}-{run_id}", labels)
        self._network = Once[Network]()
        self._sources: dict[tuple[object, ...], Source] = {}

    async def open(
        self,
        suite: ResolvedSuite,
        backend: Backend,
        workspace: Workspace,
        progress: Progress,
        *,
        one_of_many: bool = False,
    ) -> Sandbox:
        """A sandbox that is yet to be started. `one_of_many` will install the same as others."""
        listed = {
            name: self._known[name] for name in suite.execution.env or [] if name in self._known
        }
        if backend == "local":
            env = listed | self.local_env
            return LocalSandbox(workspace.folder, workspace.root, workspace.cwd, env, self._execute)
        assert self._runtime.name
        engine = Engine(self._runtime.name, self._execute, self._environ)
        network = await self._network.get(lambda: self._prepare(engine))
        name = sandbox_name(workspace.folder)
        labels = {PROJECT_LABEL: self.project, RUN_LABEL: self._run_id, SANDBOX_LABEL: name}
        if self._runtime.orbstack:
            labels["dev.orbstack.domains"] = f"{name}.local"
        cache = None
        if one_of_many and suite.setup_command and not suite.execution.devcontainer:
            cache, listed = await self._cache.volume(engine), package_cache.VARIABLES | listed
        order = Order(name, labels, network, workspace, progress, cache)
        return ContainerSandbox(engine, self._source(suite, engine, listed), order, listed)

    async def close(self) -> None:
        """Remove what the run's evaluations shared."""
        for source in self._sources.values():
            await source.close()
        await self._cache.close()

    async def _prepare(self, engine: Engine) -> Network:
        await engine.ensure_volume(volume_name())
        return await network_for(
            self._endpoint, engine, self._runtime, in_container=inside_container()
        )

    def _source(self, suite: ResolvedSuite, engine: Engine, listed: Mapping[str, str]) -> Source:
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
