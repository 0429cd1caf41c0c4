"""Drafts and verifies suites from a project's commits, until it has as many as were asked for."""

import asyncio
import contextlib
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from zelda.commands.authoring.commits import FixCommit, open_repository
from zelda.commands.authoring.issue import open_writer
from zelda.commands.authoring.new import (
    CommitDraft,
    draft_from_fix,
    free_name,
    write_suite,
    written_by_model,
)
from zelda.commands.authoring.suggest import Candidate, find_candidates
from zelda.commands.dialogue import Dialogue
from zelda.commands.preflight.suites import on_backend
from zelda.commands.verify import Verifier, open_verifier
from zelda.concurrency import uncancellable_cleanup
from zelda.config.loading import load_document
from zelda.config.models import Backend, Suite
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite, resolve
from zelda.errors import Code, ZeldaError
from zelda.git import Checkout
from zelda.grading.checks.verification import Verification
from zelda.grading.judge.judge import Asks
from zelda.process import Executor
from zelda.records.files import write_atomically
from zelda.report.history import HistoryResult, MadeSuite, Rejection
from zelda.yamldoc.reader import read_document

TAG = "history"
_TRIALS = 2
_CANDIDATES_FOR_EACH_SUITE = 6
_MOST_REJECTIONS_IN_A_ROW = 12


@dataclass(frozen=True)
class HistoryRequest:
    wanted: int
    backend: Backend | None = None
    jobs: int | None = None
    write_prompts: bool = False


async def suites_from_history(
    project: Project,
    request: HistoryRequest,
    dialogue: Dialogue,
    execute: Executor,
    on_progress: Callable[[HistoryResult], None],
) -> HistoryResult:
    """Writes each suite as soon as it is verified, and no other. So a cancel loses little."""
    checkout, folder = await open_repository(project, execute)
    result = HistoryResult(request.wanted, _earlier_suites(project))
    on_progress(result)
    if not result.missing:
        return result
    memory = _RejectedCommits(project.state_dir / "rejected-commits")
    most = (request.wanted + 10) * _CANDIDATES_FOR_EACH_SUITE + len(memory.ids)
    queue = CandidateQueue(await find_candidates(project, checkout, folder, most), memory.ids)
    if not queue:
        return result
    for suite in result.suites:
        if id := await checkout.resolve(suite.commit):
            queue.used.update(list((await checkout.commit(id)).files))

    first = await draft_from_fix(project, checkout, folder, queue.waiting[0].fix)
    sample = _resolved(project, first, request.backend)
    commits = f"each commit that is verified, {result.missing} at most"
    writing = (
        open_writer(project, commits, dialogue)
        if request.write_prompts
        else contextlib.nullcontext()
    )
    verifying = open_verifier(project, [sample], dialogue, execute, _TRIALS)
    async with writing as writer, verifying as verifier:
        trial = _CandidateTrial(project, checkout, folder, verifier, request.backend, writer)
        await _search(queue, trial, memory, result, request.jobs or verifier.jobs, on_progress)
    return result


@dataclass
class CandidateQueue:
    """Hands out commits so that the suites spread over the code."""

    waiting: list[Candidate]
    rejected_before: set[str]
    used: Counter[str] = field(default_factory=Counter)
    """This counts, for each file, the suites and the candidates under way that change it."""

    def __bool__(self) -> bool:
        return bool(self.waiting)

    def take(self) -> Candidate:
        def rank(one: Candidate) -> tuple[bool, bool, int]:
            return one.fix.commit.id in self.rejected_before, one.is_old, self.used[one.main_file]

        self.waiting.remove(chosen := min(self.waiting, key=rank))
        self.used.update(chosen.fix.code)
        return chosen

    def reject(self, candidate: Candidate) -> None:
        self.used.subtract(candidate.fix.code)


class _RejectedCommits:
    """Remembers rejections, so that the next search tries other commits first."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.ids = set(file.read_text("utf-8", errors="replace").split() if file.exists() else ())

    def add(self, commit: str) -> None:
        self.ids.add(commit)
        write_atomically(self._file, "\n".join(sorted(self.ids)).encode())


@dataclass(frozen=True)
class _CandidateTrial:
    project: Project
    checkout: Checkout
    folder: str
    verifier: Verifier
    backend: Backend | None
    writer: Asks | None

    async def attempt(self, fix: FixCommit) -> MadeSuite | Rejection:
        try:
            draft = await draft_from_fix(self.project, self.checkout, self.folder, fix)
            suite = _resolved(self.project, draft, self.backend)
        except ZeldaError as error:
            return Rejection(fix.commit.id, fix.subject, f"It cannot be drafted: {error.message}")
        if not suite.test_command:
            return Rejection(fix.commit.id, fix.subject, "Found no way to run its tests.")
        await self.verifier.ask_about(suite)
        found = await self.verifier.verify(suite, is_draft=True)
        if found.status != "verified":
            return _rejection(fix, found)
        draft = replace(draft, tags=[TAG], tests=found.tests)
        if self.writer:
            draft = await self._rewritten(draft, self.writer)
        name = free_name(self.project, draft)
        file = write_suite(self.project, name, draft.text)
        return MadeSuite(name, file, fix.commit.id, draft.warnings, found.tests)

    async def _rewritten(self, draft: CommitDraft, writer: Asks) -> CommitDraft:
        """A verified suite is worth keeping, even if the model fails to word it."""
        try:
            return await written_by_model(draft, self.checkout, writer)
        except ZeldaError as error:
            message = f"The prompt is the commit's message. {error.message}"
            warning = ZeldaError(error.code, message, "Review it, or write it yourself.")
            return replace(draft, warnings=[*draft.warnings, warning])


async def _search(
    queue: CandidateQueue,
    trial: _CandidateTrial,
    memory: _RejectedCommits,
    result: HistoryResult,
    jobs: int,
    on_progress: Callable[[HistoryResult], None],
) -> None:
    running: dict[asyncio.Task[MadeSuite | Rejection], Candidate] = {}
    in_a_row = 0

    async def stop_the_rest() -> None:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)

    async with uncancellable_cleanup() as cleanup:
        cleanup.push_async_callback(stop_the_rest)
        while True:
            # No more are under way than are missing, so that no verified suite is thrown away.
            room = min(jobs, result.missing) if in_a_row < _MOST_REJECTIONS_IN_A_ROW else 0
            while queue and len(running) < room:
                candidate = queue.take()
                running[asyncio.create_task(trial.attempt(candidate.fix))] = candidate
            result.trying = [candidate.fix.subject for candidate in running.values()]
            on_progress(result)
            if not running:
                break
            done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                candidate, outcome = running.pop(task), task.result()
                if isinstance(outcome, MadeSuite):
                    result.suites.append(outcome)
                    in_a_row = 0
                else:
                    result.rejected.append(outcome)
                    queue.reject(candidate)
                    memory.add(outcome.commit)
                    in_a_row += 1
    result.untried = len(queue.waiting)


def _rejection(fix: FixCommit, found: Verification) -> Rejection:
    reason, _, printed = found.reason.partition("\n")
    return Rejection(fix.commit.id, fix.subject, reason, found.output or printed)


def _resolved(project: Project, draft: CommitDraft, backend: Backend | None) -> ResolvedSuite:
    """Reads the draft's text, so that what is verified is what will be written."""
    written = read_document(draft.text, Code.SUITE_PARSE_FAILED).root.value
    return on_backend(resolve(project.config, Suite.model_validate(written), draft.name), backend)


def _earlier_suites(project: Project) -> list[MadeSuite]:
    suites = []
    for name, file in project.suite_files().items():
        document = load_document(file, Code.SUITE_PARSE_FAILED)
        tags, solution = document.get("tags"), document.get("solution")
        is_tagged = tags and any(item.value == TAG for item in tags.items or ())
        if is_tagged and solution and re.fullmatch(r"[0-9a-f]{7,}", str(solution.value)):
            suites.append(MadeSuite(name, file, str(solution.value), is_new=False))
    return suites
