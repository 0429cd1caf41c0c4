"""Grades stored work again, without a second session of the agent."""

from dataclasses import replace
from pathlib import Path
from statistics import fmean

from zelda.agents.registry import agent_named
from zelda.agents.scripted.script import Script, load_script
from zelda.commands.dialogue import Dialogue
from zelda.commands.preflight.machine import check_sandboxes, run_preflight
from zelda.commands.preflight.solutions import with_solutions
from zelda.commands.run import begin
from zelda.config.agents import OWN_CHOICE
from zelda.config.project import Project, load_suites
from zelda.config.resolution import ResolvedSuite, file_of, not_overridden
from zelda.errors import Code, ZeldaError
from zelda.git import Store
from zelda.grading.judge.blinding import Blinding
from zelda.grading.score import needs_judge
from zelda.process import Executor
from zelda.records.evaluation import Evaluation, Provenance
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.report.figures import money
from zelda.report.text import counted
from zelda.runs.control import lock_run
from zelda.runs.ids import evaluations_of, find_id
from zelda.runs.plan import Plan, write_run_file
from zelda.runs.project_variables import project_variables
from zelda.setup.files import Scope
from zelda.workspace.places import using_store
from zelda.workspace.trees import read_tree

_WHAT_IT_DOES = "It takes today's criteria, commands and judge. The agent does not run again."
_NO_JUDGE = "This grading asks no judge: no key is used, and nothing is paid."
_JUDGE = ("judgeModel", "gatewayUrl")
_CHECKS = (
    "buildCommand",
    "testCommand",
    "testReport",
    "coverageThreshold",
    "staticAnalysis",
    "complexityThreshold",
)
_GRADING = (
    *_JUDGE,
    *_CHECKS,
    "acceptanceCriteria",
    "metrics",
    "expect",
    "projectExpect",
    "triggerOf",
)


async def rescore(
    project: Project, name: str, script_file: Path | None, dialogue: Dialogue, execute: Executor
) -> RunFolder:
    """Starts the grading in a run of its own, which refers to the same evaluations."""
    results = Results(project.results_dir)
    name = find_id(results, name, "run", "evaluation")
    named = evaluations_of(results, name)
    ready = [e for e in named if e.provenance and not e.unfinished and results.has_work(e.id)]
    altered = [e.id for e in named if e.provenance and results.has_altered_patch(e.id)]
    if altered and not ready:
        raise ZeldaError(
            Code.NOTHING_TO_GRADE,
            f"{name} cannot be graded again: a secret was blanked in the stored changes",
            "They are no longer the agent's work. Run the suite again, or `zelda resume` the run.",
        )
    for id in altered:
        dialogue.warn(f"{id} is not graded again: a secret was blanked in its stored changes.")
    if not ready:
        raise ZeldaError(
            Code.NOTHING_TO_GRADE,
            f"{name} has no finished session with stored changes",
            "It takes transcript.json and changes.patch, which the original did not store.",
        )
    if script_file and not all(evaluation.scripted for evaluation in ready):
        raise ZeldaError(
            Code.INVALID_ARGUMENT, "A script cannot grade real work", "Leave out --scripted."
        )
    script = load_script(script_file) if script_file else None
    if not script and all(evaluation.scripted for evaluation in ready):
        script = _script_of(results, ready[0])

    with using_store(project.root, execute) as store:
        ready = await _blinded_alike(ready, results, store)
        ready = await with_solutions(ready, project, dialogue, execute)
        records = [_to_grade(one, project, results.next_grading(one)) for one in ready]
        suites = [record.as_it_ran() for record in records]
        if script or any(map(needs_judge, suites)):
            variables = await project_variables(store, (record.provenance for record in records))
            preflight = await run_preflight(
                project, suites, dialogue, execute, scripted=bool(script), variables=variables
            )
        else:
            preflight = await check_sandboxes(project, suites, dialogue, execute)
            preflight = replace(preflight, key_source=_NO_JUDGE)
        await preflight.ask(project, [], dialogue)
        question = f"Grade {counted(len(records), 'evaluation')} again?"
        if not (script or await dialogue.quote(question, [_WHAT_IT_DOES, _price(records)])):
            raise ZeldaError(Code.DECLINED, "Nothing was graded", "The earlier grades stand.")
        with lock_run(run := results.new_run()):
            for record in records:
                results.keep_grading(earlier := results.load(record.id))
                if record.status == "done":
                    earlier.save(results.previous_file(record.id))
                results.save(record.queued_in(run.id))
            Plan(script=script, runtime=preflight.runtime).save(run.plan)
            write_run_file(run, [record.id for record in records], summary=f"Grading {name} again")
            return await begin(run, project)


def _price(records: list[Evaluation]) -> str:
    judged = [one for one in records if needs_judge(one.as_it_ran())]
    if not judged:
        return "No judge is asked, so it costs nothing."
    paid = [one.judge_cost_usd / (one.grading - 1) for one in judged if one.judge_cost_usd]
    if not paid:
        return "The judge is paid for, and no earlier grading tells its price."
    return f"The judge costs about {money(len(judged) * fmean(paid))}, by the earlier gradings."


async def _blinded_alike(
    evaluations: list[Evaluation], results: Results, store: Store
) -> list[Evaluation]:
    """Gives comparisons that an earlier version stored the text of all their variants."""
    lacking = {e.id for e in evaluations if e.provenance and not e.provenance.blinding}
    blobs: dict[str, str] = {}
    for name in filter(results.is_run, results.names()) if lacking else ():
        try:
            plan = Plan.load(results.run(name).plan)
            if lacking.isdisjoint(plan.slots) or len({cell.variant for cell in plan.cells}) < 2:
                continue
            origins = {c.variant: c.provenance for c in plan.cells if not c.variant.left_out_piece}
            blob = await _blinding_of([origin for origin in origins.values() if origin], store)
        except ZeldaError:  # A run may have no plan. The grading reports a missing snapshot.
            continue
        blobs |= dict.fromkeys(lacking & plan.slots.keys(), blob)
    return [one.with_blinding(blobs[one.id]) if one.id in blobs else one for one in evaluations]


async def _blinding_of(origins: list[Provenance], store: Store) -> str:
    setups = []
    for origin in origins:
        scope = Scope(
            agent_named(origin.agent).layout, origin.project_folder, tuple(origin.setup_paths)
        )
        setups.append((await read_tree(store, origin.workspace_tree, scope)).setup)
    return await Blinding.of(setups, compared=True).keep_in(store)


def _script_of(results: Results, evaluation: Evaluation) -> Script:
    if evaluation.run_id and (file := results.run(evaluation.run_id).plan).exists():
        return Plan.load(file).script or Script()
    raise ZeldaError(
        Code.SCRIPT_INVALID,
        f"{evaluation.id} is scripted, and its script went with its run",
        "Name the script with --scripted FILE.",
    )


def _to_grade(evaluation: Evaluation, project: Project, number: int) -> Evaluation:
    """Returns the evaluation with the grading that the project's files ask for today.

    If the suite is gone or its prompt has changed, only the judge's settings and the project's
    expectations are updated.
    """
    origin = evaluation.provenance
    assert origin
    stored = origin.suite
    keys: tuple[str, ...] = (*_JUDGE, "projectExpect")
    wanted_now = project.config.model_dump(mode="json", by_alias=True)
    if "judge_model" not in project.config.model_fields_set and stored.get("judgeAgent"):
        wanted_now["judgeModel"] = OWN_CHOICE
    if shared := not_overridden(project.config.expect, origin.resolved_suite().expect):
        wanted_now["projectExpect"] = [one.model_dump(by_alias=True) for one in shared]
    name = file_of(evaluation.suite) if "triggerOf" in stored else evaluation.suite
    for current in load_suites(project, [name]) if name in project.suite_files() else ():
        if current.prompt == stored["prompt"]:
            wanted_now, keys = current.as_json(), _GRADING
    suite = {k: v for k, v in stored.items() if k not in keys} | {
        k: wanted_now[k] for k in keys if k in wanted_now
    }
    # To finish a grading, the checks are not repeated: what the agent installed is gone by now.
    finishing = evaluation.status != "done" and all(suite.get(k) == stored.get(k) for k in _CHECKS)
    wanted = set(ResolvedSuite.model_validate(suite).metrics.enabled()) - {"requirementFulfillment"}
    kept = evaluation.metrics.only(wanted if finishing else ())
    return evaluation.with_suite(suite).to_be_graded_again(kept, number)
