import asyncio

from zelda.errors import Code, ZeldaError
from zelda.records.evaluation import Provenance
from zelda.records.results import Results
from zelda.runs.plan import Plan, add_batch, announce, draft
from zelda.runs.status import read_run
from zelda.worker.journal import Ledger
from zelda.worker.pace import Pace
from zelda.worker.scheduler import Scheduler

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
    announce(
        run, add_batch(results, run, Plan(cells=[draft(ORIGIN, "local", scripted=False)]), [trials])
    )
    await Scheduler(Ledger(run), pace, evaluate).run()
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
        return record.with_(status="done")

    assert await scheduled(tmp_path, 10, Pace(4, None, 0), evaluate) == ["done"] * 10
    assert (max(widths[:4]), max(widths[4:])) == (4, 2)


async def test_only_an_outage_that_cost_nothing_is_tried_again(tmp_path):
    attempts = []

    async def evaluate(record, journal):
        attempts.append(record.trial)
        if attempts.count(record.trial) > 1:
            return record.with_(status="done")
        return record.failed_with(OUTAGE).with_(turn_count=3 if record.trial == 2 else None)

    assert await scheduled(tmp_path, 2, Pace(1, None, 0), evaluate) == ["done", "error"]
    assert attempts == [1, 2, 1]


async def test_a_lasting_outage_stops_the_run(tmp_path):
    pace, attempts = Pace(1, None, 0), []

    async def evaluate(record, journal):
        attempts.append(record.trial)
        raise OUTAGE

    await scheduled(tmp_path, 50, pace, evaluate)
    assert len(attempts) == 6 and pace.fatal.code == "API_UNAVAILABLE"


def test_variants_take_turns_at_going_first():
    plan = Plan(cells=[draft(ORIGIN, "local", scripted=False)] * 2)
    assert [(slot.trial, slot.cell) for slot in plan.next_batch([2, 2])] == [
        (1, 0),
        (1, 1),
        (2, 1),
        (2, 0),
    ]
