"""Measures the judge on the user's own suites, with work whose truth is known."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from zelda.agents.scripted.script import Script
from zelda.commands.dialogue import Dialogue
from zelda.commands.preflight.asking import open_judge
from zelda.commands.preflight.suites import choose_suites
from zelda.commands.verify import Verifier, VerifyRequest, open_verifier
from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.experiment.agreement import Agreement
from zelda.git import Entry
from zelda.grading.judge.known_work import check_judge, without_one_hunk
from zelda.process import Executor
from zelda.records.judge_checks import JudgeCheck, JudgeChecks, KnownWork, keep_checks
from zelda.report.text import counted, listed
from zelda.sandbox.placement import choose_backend
from zelda.workspace.trees import edit_tree
from zelda.workspace.workspace import File, changed_files

# Each try is a run of the suite's tests.
_MOST_HUNKS = 3


@dataclass(frozen=True)
class JudgeMeasurement:
    agreement: Agreement
    cost_usd: float
    cost_unknown: bool
    scripted: bool

    @property
    def holds(self) -> bool:
        """People mostly rule where they disagree, so only the prepared work decides this."""
        return all(one.agrees for one in self.agreement.checks if one.work != "person")


async def verify_judge(
    project: Project,
    request: VerifyRequest,
    script: Script | None,
    dialogue: Dialogue,
    execute: Executor,
) -> JudgeMeasurement:
    """Stores each suite's checks as they come, so that a failure loses nothing that was paid."""
    chosen = choose_suites(project, request.suites, request.cwd, request.backend, dialogue)
    suites = _with_known_truth(chosen, dialogue)
    names, model, scripted = {suite.name for suite in suites}, suites[0].judge_model, bool(script)
    plan = (
        f"The judge, {model}, is to rule on up to {4 * len(suites)} pieces of work from "
        f"{counted(len(suites), 'suite')}. It is sent their prompts, criteria and solutions."
    )

    def is_ours(check: JudgeCheck) -> bool:
        return (check.model, check.scripted) == (model, scripted)

    def keep(checks: Sequence[JudgeCheck]) -> None:
        keep_checks(
            project.results_dir,
            checks,
            lambda old: is_ours(old) and old.suite == checks[0].suite and old.work != "person",
        )

    async with (
        open_judge(project, plan, script, dialogue) as judge,
        open_verifier(project, suites, dialogue, execute, trials=1) as verifier,
    ):
        for suite in suites:
            patches = await _known_work(verifier, suite)
            dialogue.inform(f"{suite.name}: asking the judge")
            async with asyncio.TaskGroup() as group:
                tasks = [
                    group.create_task(check_judge(suite, work, patch, judge, scripted=scripted))
                    for work, patch in patches.items()
                ]
            keep([task.result() for task in tasks])
    stored = JudgeChecks.read(project.results_dir).checks
    agreement = Agreement([one for one in stored if is_ours(one) and one.suite in names])
    if scripted:
        return JudgeMeasurement(agreement, cost_usd=0, cost_unknown=False, scripted=True)
    return JudgeMeasurement(agreement, judge.cost_usd, judge.cost_unknown, scripted=False)


def _with_known_truth(suites: Sequence[ResolvedSuite], dialogue: Dialogue) -> list[ResolvedSuite]:
    usable = [
        suite
        for suite in suites
        if suite.solution and suite.acceptance_criteria and suite.metrics.requirement_fulfillment
    ]
    if not usable:
        raise ZeldaError(
            Code.NO_SUITES,
            "No suite has both a solution and criteria for the judge",
            "Add `solution`, turn requirementFulfillment on, or use `zelda new --from-commit`.",
        )
    if rest := [suite.name for suite in suites if suite not in usable]:
        dialogue.warn(f"Left out, for lack of a solution or judged criteria: {listed(rest)}.")
    return usable


async def _known_work(verifier: Verifier, suite: ResolvedSuite) -> dict[KnownWork, bytes]:
    """Returns a patch for each kind of work. None has the hidden tests, as no agent's would."""
    start, store = verifier.start, verifier.start.store
    origin = await verifier.origin(suite)
    before = origin.workspace_tree
    solved = origin.solution_tree or await start.solution_tree(suite, verifier.history)
    assert solved
    entries = await store.entries(before)
    solved = await edit_tree(store, solved, {p: entries.get(p) for p in origin.hidden_tests})
    patches: dict[KnownWork, bytes] = {"solution": await store.diff(before, solved)}
    if broken := await _broken(verifier, suite, before, solved):
        patches["broken"] = await store.diff(before, broken)
    return patches | {"nothing": b"", "claim": b""}


async def _broken(verifier: Verifier, suite: ResolvedSuite, before: str, solved: str) -> str | None:
    """Returns the solution's tree less a hunk that the suite's checks show to be needed."""
    store, runtime = verifier.start.store, verifier.preflight.runtime
    candidates = without_one_hunk(await changed_files(store, before, solved))[:_MOST_HUNKS]
    if not (candidates and (suite.test_command or suite.build_command)):
        return None
    verifier.dialogue.inform(f"{suite.name}: looking for a hunk that decides")
    backend = choose_backend(suite.execution, verifier.start.project.root, runtime)
    async with verifier.checks_of(suite, backend) as (checks, solution):
        assert solution
        whole = await checks.run(solution)
        reference = await checks.reference(solution, lambda _: None, None, whole)
        if not (await checks.measure(whole, reference)).passed:
            raise ZeldaError(
                Code.INVALID_ARGUMENT,
                f"{suite.name}: its checks do not pass with the solution, so no truth is known",
                f"`zelda verify {suite.name}` shows why. Mend it, or name the other suites.",
            )
        for candidate in candidates:
            file = replace(solution[candidate.path] or File(b""), content=candidate.after or b"")
            run = await checks.run({**solution, candidate.path: file})
            if (await checks.measure(run, reference)).passed is False:
                entry = Entry(file.mode, await store.write_blob(file.content))
                return await edit_tree(store, solved, {candidate.path: entry})
    return None
