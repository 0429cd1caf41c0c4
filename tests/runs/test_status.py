import pytest
from filelock import FileLock

from zelda.config.models import RunFile, TaskRef
from zelda.errors import ZeldaError
from zelda.records.evaluation import Evaluation, SuiteSummary
from zelda.records.events import EventReader
from zelda.records.results import Results
from zelda.runs.ids import find_id
from zelda.runs.status import read_run, request_cancel


@pytest.fixture
def results(tmp_path):
    return Results(tmp_path)


def run_of(results, *statuses):
    run = results.new_run()
    ids = [results.new_evaluation_id("a") for _ in statuses]
    for id, status in zip(ids, statuses, strict=True):
        suite = SuiteSummary(name="a")
        if status != "missing":
            results.save(
                Evaluation(id=id, timestamp="1", test_suite=suite, run_id=run.id, status=status)
            )
    run.save(
        RunFile(
            id=run.id, created_at="1", status="pending", tasks=[TaskRef(task_id=i) for i in ids]
        )
    )
    return run


@pytest.mark.parametrize(
    ("statuses", "worker", "expected"),
    [
        (["pending"], None, "pending"),
        (["pending"], "alive", "pending"),
        (["pending"], "dead", "error"),
        (["error", "pending"], "alive", "running"),
        (["in_progress"], "alive", "running"),
        (["done", "in_progress"], "dead", "error"),
        (["done", "missing"], "dead", "error"),
        (["done", "cancelled"], "dead", "completed"),
    ],
)
def test_the_status_is_derived(results, statuses, worker, expected):
    run = run_of(results, *statuses)
    if worker:
        run.worker_pid.touch()
    with FileLock(run.worker_lock if worker == "alive" else run.path / "other"):
        assert read_run(results, run.id).status == expected


def test_a_cancel_leaves_an_ended_run_as_it_is(results):
    waiting, ended = run_of(results, "pending"), run_of(results, "done")
    for run in (waiting, ended):
        request_cancel(results, run.id)
    assert read_run(results, waiting.id).evaluations[0].status == "cancelled"
    assert read_run(results, ended.id).status == "completed"


def test_ids_by_prefix_and_latest(results):
    first, second = run_of(results, "done"), run_of(results, "missing")
    assert find_id(results, "latest", "run", "evaluation") == second.id
    assert find_id(results, "a", "run", "evaluation") == first.load().tasks[0].task_id
    for text, code in [("RUN", "ID_AMBIGUOUS"), ("x", "ID_NOT_FOUND"), ("../..", "ID_INVALID")]:
        with pytest.raises(ZeldaError) as refused:
            find_id(results, text, "run")
        assert refused.value.code == code


def test_a_torn_line_is_waited_for_and_then_passed_over(tmp_path):
    file, whole = tmp_path / "events.jsonl", '{"run_id": "r", "timestamp": "1", "type": "step"}\n'
    reader = EventReader(file)
    file.write_text(whole + whole[:9])
    assert len(reader.read_new()) == 1
    file.write_text(whole + whole[:9] + "\n" + whole)
    assert len(reader.read_new()) == 1
