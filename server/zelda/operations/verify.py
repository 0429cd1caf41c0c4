"""Show, with no model, that suites' checks fail before their solutions and pass with them."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from zelda.analysis.verification import Attempt, Verification, conclude
from zelda.cleanup import sure_cleanup
from zelda.config.models import Backend
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError
from zelda.operations.choice import choose_suites
from zelda.operations.dialogue import Dialogue, Question, require_consent
from zelda.operations.ground import survey_sandboxes
from zelda.operations.keyless import keyless_sandboxes
from zelda.operations.questions import ON_THE_HOST
from zelda.operations.rehearsal import Rehearsal
from zelda.operations.start import Start, capture
from zelda.process import Executor
from zelda.records.evaluation import Provenance
from zelda.sandbox.sandboxes import Sandboxes
from zelda.workspace.handover import claim
from zelda.workspace.history import History
from zelda.workspace.places import remove_tree, seeds_folder, workspaces_folder
from zelda.workspace.workspace import File, Workspace, make_seed, read_files

# Its own subject, so that a yes to the checks is not a yes to an agent.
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


async def verify(
    project: Project,
    request: VerifyRequest,
    dialogue: Dialogue,
    execute: Executor,
    on_result: Callable[[Verification], None],
) -> list[Verification]:
    """A suite that cannot be tried gets an `error`, and the others still have their turn."""
    suites = choose_suites(project, request.suites, request.cwd, request.backend, dialogue)
    ground = await survey_sandboxes(project, suites, dialogue, execute)
    for question in ground.questions:
        asked = _CHECKS_ON_THE_HOST if question is ON_THE_HOST else question
        await require_consent(asked, project.root, dialogue)

    start = await capture(project, execute)
    for warning in start.warnings:
        dialogue.warn(warning)
    results = []
    async with sure_cleanup() as cleanup:
        history = cleanup.enter_context(start.history(dialogue.inform))
        sandboxes = keyless_sandboxes(project, start.snapshot.root, ground.runtime, execute)
        folder = workspaces_folder(sandboxes.project) / f"verify-{uuid.uuid4().hex[:8]}"
        cleanup.enter_context(claim(folder))  # `zelda clean` spares it, and the seed of its name.
        cleanup.push_async_callback(sandboxes.close)
        verifier = _Verifier(start, history, sandboxes, folder, request.trials, dialogue)
        for suite, backend in zip(suites, ground.backends, strict=True):
            try:
                result = await verifier.verify(suite, backend)
            except ZeldaError as error:
                result = Verification(suite.name, backend, "error", error.message, error=error)
            on_result(result)
            results.append(result)
    for warning in history.warnings:
        dialogue.warn(warning)
    return results


@dataclass(frozen=True)
class _Verifier:
    start: Start
    history: History
    sandboxes: Sandboxes
    folder: Path
    trials: int
    dialogue: Dialogue

    async def verify(self, suite: ResolvedSuite, backend: Backend) -> Verification:
        if not (suite.test_command or suite.build_command):
            reason = "It has no testCommand or buildCommand."
            return Verification(suite.name, backend, "skipped", reason)
        store, origin = self.start.store, await self.start.provenance(suite, self.history)
        solution = await self._solution(suite, origin)
        seed_folder = seeds_folder(self.sandboxes.project) / self.folder.name
        try:
            rehearsal = Rehearsal(
                suite,
                backend,
                self.sandboxes,
                Workspace(
                    self.folder, origin.repository_name, origin.project_folder, store.execute
                ),
                await make_seed(store, origin.workspace_tree, seed_folder),
                await read_files(store, origin.hidden_tests),
            )
            before = await self._repeat(rehearsal, {}, "before")
            after = [] if solution is None else await self._repeat(rehearsal, solution, "solved")
        finally:
            remove_tree(seed_folder)
        return conclude(suite.name, backend, before, after)

    async def _solution(
        self, suite: ResolvedSuite, origin: Provenance
    ) -> dict[str, File | None] | None:
        """What an agent would have to change to arrive at the solution's code."""
        if not suite.solution:
            return None
        at_solution = suite.model_copy(update={"ref": suite.solution})
        solved = await self.start.provenance(at_solution, self.history)
        changes = await self.start.store.changes(origin.workspace_tree, solved.workspace_tree)
        return await read_files(self.start.store, {path: new for path, (_, new) in changes.items()})

    async def _repeat(
        self, rehearsal: Rehearsal, work: Mapping[str, File | None], side: str
    ) -> list[Attempt]:
        return [
            await rehearsal.attempt(work, self._progress(rehearsal.suite, side, trial))
            for trial in range(1, self.trials + 1)
        ]

    def _progress(self, suite: ResolvedSuite, side: str, trial: int) -> Callable[[str], None]:
        place = f"{suite.name}, {side}, {trial} of {self.trials}"
        return lambda step: self.dialogue.inform(f"{place}: {step}")
