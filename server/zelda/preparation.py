"""Makes a sandbox ready for work, and runs a suite's checks without an agent.

`run`, `verify` and `shell` all do these things here, so they agree.
"""

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace

from zelda.concurrency import Once, uncancellable_cleanup
from zelda.config.models import Backend
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.grading.checks.command import run_check
from zelda.grading.checks.correctness import Tested, correctness
from zelda.grading.checks.deciding_tests import HiddenTests, Reference, decide, shows_deciding_tests
from zelda.grading.checks.hidden_tests import (
    CheckContext,
    decide_on_work,
    run_on_work,
    tests_gained,
    visible_names,
)
from zelda.grading.checks.ignored_edits import mark_installed
from zelda.records.measurements import CheckDetails, CommandResult, Measurement
from zelda.sandbox.protocol import Sandbox
from zelda.sandbox.sandboxes import Sandboxes
from zelda.workspace.setup_cache import SetupCache
from zelda.workspace.workspace import ChangedFile, File, Seed, Workspace


@dataclass(frozen=True)
class SandboxPlan:
    suite: ResolvedSuite
    backend: Backend
    seed: Seed
    setup_cache: SetupCache | None = None
    """Other sandboxes for the same suite may have run `setupCommand` already."""


async def prepare_sandbox(
    plan: SandboxPlan,
    workspace: Workspace,
    sandboxes: Sandboxes,
    cleanup: contextlib.AsyncExitStack,
    progress: Callable[[str], None],
    *,
    may_be_running: bool = False,
    on_setup_failure: Callable[[str], None] | None = None,
    temporary_folder: str | None = None,
    for_known_work: bool = False,
) -> Sandbox:
    """Fills the workspace, starts the sandbox and runs `setupCommand`. `cleanup` stops it again.

    Whatever changes in the workspace from then on counts as work. A sandbox that a killed worker
    left `may_be_running`. A failed `setupCommand` raises, unless `on_setup_failure` takes it.
    A sandbox that is `for_known_work` needs no marks by which to find the changes afterwards.
    """
    suite, cache = plan.suite, plan.setup_cache
    shares_downloads = bool(cache and not cache.one_place)
    sandbox = await sandboxes.open(
        suite,
        plan.backend,
        workspace,
        progress,
        one_of_many=shares_downloads,
        temporary_folder=temporary_folder,
    )
    if may_be_running:
        await sandbox.stop()
    cleanup.push_async_callback(sandbox.stop)
    # The cache's copy replaces all the files. A container needs them before that, to start, and
    # an agent's work needs the tracking that comes with them.
    if not (for_known_work and plan.backend == "local" and cache and cache.has_copy):
        await workspace.create(plan.seed)
    await sandbox.start()

    async def set_up_for_all() -> bool:
        await _run_setup_command(sandbox, suite, progress)
        return await sandbox.is_only_files()

    try:
        if cache and suite.setup_command:
            await cache.provide(workspace, set_up_for_all)
        else:
            await _run_setup_command(sandbox, suite, progress)
    except ZeldaError as error:
        if not (on_setup_failure and error.code is Code.SETUP_COMMAND_FAILED):
            raise
        on_setup_failure(error.message)
    if (suite.build_command or suite.test_command) and not for_known_work:
        await mark_installed(sandbox)
    if suite.setup_command or sandbox.changes_workspace:
        await sandbox.copy_out()
        if not for_known_work:
            await workspace.mark_baseline()
    return sandbox


@dataclass(frozen=True)
class SharedReference:
    """Lets the trials of a suite share one run of its checks with the solution."""

    solution: Callable[[], Awaitable[Mapping[str, File | None] | None]]
    """It reads what the solution changes, or gives None for a suite without one."""
    once: Once[Reference] = field(default_factory=Once)

    async def get(self, checks: "SuiteChecks", progress: Callable[[str], None]) -> Reference:
        async def find() -> Reference:
            return await checks.reference(await self.solution(), progress)

        return await self.once.get(find)


@dataclass(frozen=True)
class CheckRun:
    """Holds what a suite's commands did on some work, before anything is decided."""

    build: CommandResult | None
    tests: Tested | None
    changes: list[ChangedFile]


@dataclass(frozen=True)
class SuiteChecks:
    """Runs a suite's checks as an evaluation would, with known changes in place of an agent's."""

    plan: SandboxPlan
    sandboxes: Sandboxes
    workspace: Workspace
    hidden_tests: Mapping[str, File | None]
    may_be_running: bool = False

    async def reference(
        self,
        solution: Mapping[str, File | None] | None,
        progress: Callable[[str], None],
        before: CheckRun | None = None,
        after: CheckRun | None = None,
    ) -> Reference:
        """Finds out which of the hidden tests decide.

        It runs the checks `before` the solution and `after` it, where it needs and lacks them.
        """
        hidden = HiddenTests(self.hidden_tests)
        if not (self.hidden_tests and self.plan.suite.test_command):
            return Reference()
        if solution is None and not hidden.exist:
            return Reference()
        progress("Finding out which hidden tests decide")
        if solution is None:
            return Reference(unsolved=(before or await self.run({})).tests)
        after = after or await self.run(solution)
        solved, flaky = after.tests, frozenset(self.plan.suite.flaky_tests)
        all_decide = Reference(solution_paths=frozenset(solution))
        if not (solved and solved.counts):
            return all_decide
        contents = {path: file.content for path, file in solution.items() if file}
        visible = visible_names(contents, self.hidden_tests)
        found = replace(
            all_decide,
            solved=solved,
            solution_tests=tests_gained(self.plan.suite, self.hidden_tests, after.changes),
            visible_names=visible,
            flaky=flaky,
        )
        usable = shows_deciding_tests(solved, hidden)
        if usable and solved.succeeded and not (solved.counts.skipped or flaky):
            return found
        # The test that matters may be among those that the solution does not pass here. Excusing
        # them would then pass an agent that did nothing.
        unsolved = (before or await self.run({})).tests
        if usable and unsolved and not decide(unsolved, hidden, found).passed:
            return found
        return replace(all_decide, unsolved=unsolved)

    async def run(
        self, work: Mapping[str, File | None], progress: Callable[[str], None] = lambda _: None
    ) -> CheckRun:
        async with self._fresh(progress) as context:
            suite, changes = self.plan.suite, self.workspace.changes_by(work)
            if work:
                await self.workspace.lay(work)
                await context.sandbox.copy_in(list(work))
            return CheckRun(*await run_on_work(suite, context, changes), changes)

    async def measure(self, run: CheckRun, reference: Reference) -> Measurement[CheckDetails]:
        decision = await decide_on_work(run.tests, self.hidden_tests, reference, run.changes)
        return correctness(self.plan.suite.coverage_threshold, run.build, run.tests, (), decision)

    @contextlib.asynccontextmanager
    async def _fresh(self, progress: Callable[[str], None]) -> AsyncIterator[CheckContext]:
        """Each run starts afresh, so that what one leaves behind cannot decide the next."""
        workspace = self.workspace
        async with uncancellable_cleanup() as cleanup:
            # Jest caches what it compiled there, by the test's path and text. A test that had
            # compiled with the solution would then pass its type check without it.
            temporary = tempfile.TemporaryDirectory(prefix="zelda-", ignore_cleanup_errors=True)
            cleanup.push_async_callback(asyncio.to_thread, temporary.cleanup)
            cleanup.push_async_callback(workspace.remove)
            if cache := self.plan.setup_cache:
                cleanup.push_async_callback(cache.take_back, workspace)
            sandbox = await prepare_sandbox(
                self.plan,
                workspace,
                self.sandboxes,
                cleanup,
                progress,
                may_be_running=self.may_be_running,
                temporary_folder=temporary.name,
                for_known_work=True,
            )
            yield CheckContext(workspace, sandbox, self.hidden_tests, progress)


async def _run_setup_command(
    sandbox: Sandbox, suite: ResolvedSuite, progress: Callable[[str], None]
) -> None:
    """A failure of this command is never the agent's."""
    if not (command := suite.setup_command):
        return
    progress("Running setupCommand")
    check = await run_check(sandbox, command, suite.execution.timeout_seconds)
    if not check.ok:
        last_lines = "\n".join(check.output.strip().splitlines()[-15:])
        raise ZeldaError(
            Code.SETUP_COMMAND_FAILED,
            f"setupCommand {check.ending}: {command}\n{last_lines}".strip(),
            "Make it work in a fresh clone: ignored files, such as node_modules, .venv and "
            ".env, are not in the workspace.",
        )
