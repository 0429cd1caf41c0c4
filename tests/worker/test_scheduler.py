import asyncio

import pytest

from tests.records import changed
from zelda.errors import Code, ZeldaError
from zelda.records.evaluation import EvaluationSpec, Provenance
from zelda.records.results import Results
from zelda.runs.plan import Plan, add_batch, write_run_file
from zelda.runs.status import read_run
from zelda.worker.scheduler import Scheduler
from zelda.worker.throttle import Throttle
from zelda.worker.writers import RunWriter

SUITE = {"testSuiteName": "a", "execution": {"backend": "local"}}
ORIGIN = Provenance(
    suite=SUITE,
    snapshot="",
    workspace_tree="",
    repository_name="",
    project_folder="",
    zelda_version="",
)
OUTAGE = ZeldaError(Code.API_UNAVAILABLE, "HTTP 529", "Wait.")


async def scheduled(folder, trials, pace, evaluate):
    results = Results(folder)
    run = results.new_run()
    write_run_file(
        run,
        add_batch(
            results, run, Plan(cells=[EvaluationSpec.of(ORIGIN, "local", scripted=False)]), [trials]
        ),
    )
    await Scheduler(RunWriter(run), pace, evaluate).run(Plan.load(run.plan))
    return [evaluation.status for evaluation in read_run(results, run.id).evaluations]


async def test_a_retry_halves_how_many_run_at_once(tmp_path):
    active, widths, four, pair = set(), [], asyncio.Barrier(4), asyncio.Barrier(2)

    async def evaluate(record, journal):
        active.add(record.id)
        widths.append(len(active))
        await asyncio.wait_for((four if record.trial <= 4 else pair).wait(), 30)
        journal.notify("retry", "HTTP 429")
        await asyncio.sleep(0.05)  # Time for one too many to start.
        active.remove(record.id)
        return changed(record, status="done")

    assert await scheduled(tmp_path, 10, Throttle(4, None, 0), evaluate) == ["done"] * 10
    assert (max(widths[:4]), max(widths[4:])) == (4, 2)


async def test_only_an_outage_that_cost_nothing_is_tried_again(tmp_path):
    attempts = []

    async def evaluate(record, journal):
        attempts.append(record.trial)
        if attempts.count(record.trial) > 1:
            return changed(record, status="done")
        return changed(record.failed_with(OUTAGE), turn_count=3 if record.trial == 2 else None)

    assert await scheduled(tmp_path, 2, Throttle(1, None, 0), evaluate) == ["done", "error"]
    assert attempts == [1, 2, 1]


async def test_a_lasting_outage_stops_the_run(tmp_path):
    pace, attempts = Throttle(1, None, 0), []

    async def evaluate(record, journal):
        attempts.append(record.trial)
        raise OUTAGE

    await scheduled(tmp_path, 50, pace, evaluate)
    assert len(attempts) == 6 and pace.fatal.code == "API_UNAVAILABLE"


@pytest.mark.parametrize(
    ("code", "started"),
    [
        (Code.SPEND_LIMIT_REACHED, 1),
        (Code.API_FORBIDDEN, 6),
        (Code.JUDGE_API_FAILED, 6),
        (Code.MACHINE_SLEPT, 8),
    ],
)
async def test_an_error_stops_the_run_as_soon_as_it_is_sure_to_recur(tmp_path, code, started):
    async def evaluate(record, journal):
        raise ZeldaError(code, "No.", "Mend it.")

    statuses = await scheduled(tmp_path, 8, Throttle(1, None, 0), evaluate)
    assert statuses.count("error") == started


async def test_what_a_failing_judge_kept_from_starting_does_not_claim_stored_work(tmp_path):
    async def evaluate(record, writer):
        raise ZeldaError(Code.JUDGE_API_FAILED, "No verdict.", "The agent's work is stored.")

    throttle = Throttle(1, None, 0)
    await scheduled(tmp_path, 8, throttle, evaluate)

    assert "not started" in throttle.fatal.message


def test_variants_take_turns_at_going_first():
    plan = Plan(cells=[EvaluationSpec.of(ORIGIN, "local", scripted=False)] * 2)
    assert [(slot.trial, slot.cell) for slot in plan.next_batch([2, 2])] == [
        (1, 0),
        (1, 1),
        (2, 1),
        (2, 0),
    ]


async def test_a_fault_of_ours_leaves_its_traceback_in_the_runs_folder(tmp_path):
    async def evaluate(record, writer):
        raise KeyError("lost")

    assert await scheduled(tmp_path, 1, Throttle(1, None, 0), evaluate) == ["error"]
    (log,) = tmp_path.glob("RUN-*/worker.log")
    assert "test_scheduler.py" in log.read_text() and "KeyError: 'lost'" in log.read_text()
    (evaluation,) = read_run(Results(tmp_path), log.parent.name).evaluations
    assert str(log) in evaluation.error.user_message
