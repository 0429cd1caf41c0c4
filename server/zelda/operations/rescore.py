"""Grade stored work again, without a second session of the agent."""

from pathlib import Path

from zelda.agent.script import Script, load_script
from zelda.config.project import Project, load_suites
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.operations.dialogue import Dialogue
from zelda.operations.ground import survey
from zelda.operations.launch import begin
from zelda.process import Executor
from zelda.records.evaluation import Evaluation, SuiteSummary
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.runs.control import taking
from zelda.runs.ids import evaluations_of, find_id
from zelda.runs.plan import Plan, announce, enlist

_JUDGE = ("judgeModel", "gatewayUrl")
_CHECKS = (
    "buildCommand",
    "testCommand",
    "testReport",
    "coverageThreshold",
    "staticAnalysis",
    "complexityThreshold",
)
_GRADING = (*_JUDGE, *_CHECKS, "acceptanceCriteria", "metrics")


async def rescore(
    project: Project, name: str, script_file: Path | None, dialogue: Dialogue, execute: Executor
) -> RunFolder:
    """In a run of its own, which refers to the same evaluations."""
    results = Results(project.results_dir)
    name = find_id(results, name, "run", "evaluation")
    named = evaluations_of(results, name)
    ready = [e for e in named if e.provenance and not e.unfinished and results.has_work(e.id)]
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

    records = [_to_grade(evaluation, project) for evaluation in ready]
    ground = await survey(
        project,
        [record.as_it_ran() for record in records],
        dialogue,
        execute,
        scripted=bool(script),
    )
    await ground.ask(project, [], dialogue)
    with taking(run := results.new_run()):
        for record in records:
            if record.status == "done":
                results.load(record.id).save(results.previous_file(record.id))
            enlist(
                results, run, record.with_(regrading=record.regrading or record.status == "done")
            )
        Plan(script=script, runtime=ground.runtime).save(run.plan)
        announce(run, [record.id for record in records], summary=f"Grading {name} again")
        return await begin(run, project)


def _script_of(results: Results, evaluation: Evaluation) -> Script:
    if evaluation.run_id and (file := results.run(evaluation.run_id).plan).exists():
        return Plan.load(file).script or Script()
    raise ZeldaError(
        Code.SCRIPT_INVALID,
        f"{evaluation.id} is scripted, and its script went with its run",
        "Name the script with --scripted FILE.",
    )


def _to_grade(evaluation: Evaluation, project: Project) -> Evaluation:
    """With the grading that the files ask for today, as long as the task is the same."""
    origin = evaluation.provenance
    assert origin
    then = origin.suite
    keys: tuple[str, ...] = _JUDGE
    now = project.config.model_dump(mode="json", by_alias=True)
    if evaluation.suite in project.suite_files():
        (current,) = load_suites(project, [evaluation.suite])
        if current.prompt == then["prompt"]:
            now, keys = current.as_json(), _GRADING
    suite = {k: v for k, v in then.items() if k not in keys} | {k: now[k] for k in keys if k in now}
    # To finish a grading, the checks are not repeated: what the agent installed is gone by now.
    finishing = evaluation.status != "done" and all(suite.get(k) == then.get(k) for k in _CHECKS)
    wanted = set(ResolvedSuite.model_validate(suite).metrics.enabled()) - {"requirementFulfillment"}
    return evaluation.with_(
        metrics={k: v for k, v in evaluation.metrics.items() if finishing and k in wanted},
        test_suite=SuiteSummary.of(suite),
        provenance=origin.with_(suite=suite),
    )
