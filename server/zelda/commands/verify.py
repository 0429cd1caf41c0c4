"""Shows, with no model, that suites' checks fail before their solutions and pass with them."""

import asyncio
import contextlib
import os
import uuid
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from zelda.agents.registry import agent_of
from zelda.commands.dialogue import Dialogue, Question, require_consent
from zelda.commands.preflight.devcontainer import devcontainer_questions
from zelda.commands.preflight.keyless import keyless_sandboxes
from zelda.commands.preflight.machine import Preflight, check_sandboxes
from zelda.commands.preflight.questions import ON_THE_HOST
from zelda.commands.preflight.suites import choose_suites
from zelda.concurrency import uncancellable_cleanup
from zelda.config.models import Backend
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError
from zelda.grading.checks.sorted_tests import sort_tests
from zelda.grading.checks.verification import Verification, attempt_of, conclude
from zelda.language.fairness.find import find_needs
from zelda.language.fairness.needs import remember
from zelda.language.fairness.prompt import PROMPT_CODES, concerns
from zelda.preparation import CheckRun, SandboxPlan, SuiteChecks
from zelda.process import Executor
from zelda.records.evaluation import Provenance
from zelda.sandbox.placement import choose_backend
from zelda.sandbox.sandboxes import Sandboxes
from zelda.workspace.handover import claim
from zelda.workspace.history import History
from zelda.workspace.places import remove_tree, seeds_folder, using_store, workspaces_folder
from zelda.workspace.project_snapshot import ProjectSnapshot, snapshot_project
from zelda.workspace.setup_cache import SetupCache
from zelda.workspace.workspace import File, Workspace, files_between, make_seed, read_files

_Work = Mapping[str, File | None]

# This question has its own subject, so that a yes to the checks is not a yes to an agent.
_CHECKS_ON_THE_HOST = Question(
    "Run the suites' commands on this machine?\n"
    "No container runtime can be used, so they would have your permissions and see your files.",
    "fallback for checks",
    ON_THE_HOST.remedy,
)


@dataclass(frozen=True)
class VerifyRequest:
    suites: Sequence[str]
    cwd: Path
    backend: Backend | None
    trials: int
    jobs: int = 1


async def verify(
    project: Project,
    request: VerifyRequest,
    dialogue: Dialogue,
    execute: Executor,
    on_result: Callable[[Verification], None],
) -> list[Verification]:
    """A suite that cannot be tried gets an `error`, and the others still have their turn."""
    suites = choose_suites(
        project, request.suites, request.cwd, request.backend, dialogue, unsaid=PROMPT_CODES
    )
    async with open_verifier(project, suites, dialogue, execute, request.trials) as verifier:
        slots = asyncio.Semaphore(request.jobs)

        async def verify_one(suite: ResolvedSuite) -> Verification:
            async with slots:
                result = await verifier.verify(suite)
                if not result.error:
                    result = replace(result, warnings=await verifier.check_prompt(suite))
                on_result(result)
            return result

        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(verify_one(suite)) for suite in suites]
    return [task.result() for task in tasks]


@contextlib.asynccontextmanager
async def open_verifier(
    project: Project,
    suites: Sequence[ResolvedSuite],
    dialogue: Dialogue,
    execute: Executor,
    trials: int,
) -> AsyncIterator["Verifier"]:
    """Asks what has to be asked about `suites`, and removes all sandboxes at the end."""
    preflight = await check_sandboxes(project, suites, dialogue, execute)
    for question in preflight.questions:
        asked = _CHECKS_ON_THE_HOST if question is ON_THE_HOST else question
        await require_consent(asked, project.root, dialogue)

    async with uncancellable_cleanup() as cleanup:
        cleanup.enter_context(using_store(project.root, execute))
        agent = agent_of((suites[0] if suites else project.config).execution)
        start = await snapshot_project(project, agent.layout, execute)
        for warning in start.warnings:
            dialogue.warn(warning)
        history = cleanup.enter_context(start.history(dialogue.inform))
        sandboxes = keyless_sandboxes(
            project, start.snapshot.root, preflight.runtime, execute, agent
        )
        cleanup.push_async_callback(sandboxes.close)
        yield Verifier(start, history, sandboxes, preflight, trials, dialogue)
    for warning in dict.fromkeys(history.warnings):
        dialogue.warn(warning)


@dataclass(frozen=True)
class Verifier:
    """Verifies suites, several at a time if need be."""

    start: ProjectSnapshot
    history: History
    sandboxes: Sandboxes
    preflight: Preflight
    trials: int
    dialogue: Dialogue
    _asking: asyncio.Lock = field(default_factory=asyncio.Lock)
    _reading_history: asyncio.Lock = field(default_factory=asyncio.Lock)
    _origins: dict[str, Provenance] = field(default_factory=dict)

    @property
    def jobs(self) -> int:
        """Tests keep a core busy, unlike an agent that waits for its model."""
        return min(self.preflight.jobs, os.cpu_count() or 1)

    async def ask_about(self, suite: ResolvedSuite) -> None:
        """Gets consent for a suite that came later. Each commit has a devcontainer of its own."""
        project, runtime, execute = (
            self.start.project,
            self.preflight.runtime,
            self.start.store.execute,
        )
        async with self._asking:
            for question in await devcontainer_questions(project, [suite], runtime, execute):
                if question not in self.preflight.questions:
                    await require_consent(question, project.root, self.dialogue)

    async def verify(self, suite: ResolvedSuite, *, is_draft: bool = False) -> Verification:
        """A draft is given up at its first bad trial, and its flaky tests are left out for it."""
        backend = choose_backend(suite.execution, self.start.project.root, self.preflight.runtime)
        if not (suite.test_command or suite.build_command):
            reason = "It has no testCommand or buildCommand."
            return Verification(suite.name, backend, "skipped", reason)
        try:
            async with self.checks_of(suite, backend) as (checks, solution):
                return await self._try(checks, solution, is_draft=is_draft)
        except ZeldaError as error:
            return Verification(suite.name, backend, "error", error.message, error=error)

    async def check_prompt(self, suite: ResolvedSuite) -> list[ZeldaError]:
        """Also keeps what the hidden tests need, for the findings of the editor."""
        if not (suite.solution and suite.hidden_tests):
            return []
        try:
            origin = await self.origin(suite)
            assert origin.solution_tree
            needs = await find_needs(
                self.start.store, origin.workspace_tree, origin.solution_tree, origin.hidden_tests
            )
        except ZeldaError as error:
            return [error]
        remember(needs, self.start.project.root, suite.as_json())
        return [one.as_warning() for one in concerns(suite.prompt, needs)]

    @contextlib.asynccontextmanager
    async def checks_of(
        self, suite: ResolvedSuite, backend: Backend
    ) -> AsyncIterator[tuple[SuiteChecks, _Work | None]]:
        """Yields a suite's checks, in a workspace of their own, and what its solution changes."""
        store = self.start.store
        origin = await self.origin(suite)
        async with self._reading_history:
            solved = origin.solution_tree or await self.start.solution_tree(suite, self.history)
        solution = await files_between(store, origin.workspace_tree, solved) if solved else None
        folder = workspaces_folder(self.sandboxes.project) / f"verify-{uuid.uuid4().hex[:8]}"
        seed_folder = seeds_folder(self.sandboxes.project) / folder.name
        async with uncancellable_cleanup() as cleanup:
            cleanup.enter_context(
                claim(folder)
            )  # `zelda clean` spares it, and the seed of its name.
            cleanup.push_async_callback(asyncio.to_thread, remove_tree, seed_folder)
            seed = await make_seed(store, origin.workspace_tree, seed_folder)
            cache = SetupCache(seed_folder / "prepared", one_place=True)
            checks = SuiteChecks(
                SandboxPlan(suite, backend, seed, cache),
                self.sandboxes,
                Workspace(folder, origin.repository_name, origin.project_folder, store.execute),
                await read_files(store, origin.hidden_tests),
            )
            yield checks, solution

    async def origin(self, suite: ResolvedSuite) -> Provenance:
        key = suite.model_dump_json()
        async with self._reading_history:  # Suites may share one clone of another repository.
            if key not in self._origins:
                self._origins[key] = await self.start.provenance(suite, self.history)
        return self._origins[key]

    async def _try(
        self, checks: SuiteChecks, solution: _Work | None, *, is_draft: bool
    ) -> Verification:
        before: list[CheckRun] = []
        after: list[CheckRun] = []

        async def run(work: _Work, side: str, trial: int) -> CheckRun:
            place = f"{checks.plan.suite.name}, {side}, {trial} of {self.trials}"
            if is_draft:
                return await checks.run(work)
            return await checks.run(work, lambda step: self.dialogue.inform(f"{place}: {step}"))

        for trial in range(1, self.trials + 1):
            before.append(await run({}, "before", trial))
            if solution is not None:
                after.append(await run(solution, "solved", trial))
            if is_draft and trial < self.trials:
                found = await _conclude(checks, solution, before, after)
                if found.status == "invalid":
                    return found
        found = await _conclude(checks, solution, before, after)
        if is_draft and found.tests and found.tests.flaky:
            suite = checks.plan.suite.model_copy(update={"flaky_tests": found.tests.flaky})
            checks = replace(checks, plan=replace(checks.plan, suite=suite))
            return await _conclude(checks, solution, before, after)
        return found


async def _conclude(
    checks: SuiteChecks, solution: _Work | None, before: list[CheckRun], after: list[CheckRun]
) -> Verification:
    """Grades each run as an evaluation's would be. The first runs say which tests decide."""
    suite, tests = checks.plan.suite, None
    reference = await checks.reference(solution, lambda _: None, before[0], *after[:1])
    if checks.hidden_tests:
        tests = sort_tests([r.tests for r in before], [r.tests for r in after], suite.flaky_tests)
    unsolved = [attempt_of(await checks.measure(run, reference)) for run in before]
    solved = [attempt_of(await checks.measure(run, reference)) for run in after]
    return conclude(suite.name, checks.plan.backend, unsolved, solved, tests, suite.flaky_tests)
