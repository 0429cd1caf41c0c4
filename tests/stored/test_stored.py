"""What an earlier Zelda stored opens whole, and can still be worked with. It is all scripted."""

import json
import shutil
from pathlib import Path

import pytest

from tests import trims
from zelda.commands.authoring.demo import DEMO_PROJECT
from zelda.records.results import Results

HERE = Path(__file__).parent
FIRST, EXPECTATIONS = HERE / "format-1", HERE / "format-1-expectations"


def as_far_as(then, now):
    """`now` without the keys that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], now[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [as_far_as(*pair) for pair in zip(then, now, strict=True)]
    return now


def says_what_it_said(machine, project):
    said = json.loads((project / ".zelda/said.json").read_bytes())
    for command, then in said.items():
        assert as_far_as(then, machine.zelda(project, *command.split(), "--json").json) == then
    return list(said.values())


@pytest.mark.parametrize(("folder", "count"), [(FIRST, 4), (EXPECTATIONS, 2)])
def test_nothing_of_a_record_is_lost_in_reading(folder, count):
    results, files = Results(folder / "runs"), sorted(folder.glob("runs/*/result.json"))
    assert len(files) == count
    for file in files:
        read = {file: results.load(file.parent.name)}
        if transcript := results.transcript(file.parent.name):
            read[file.with_name("transcript.json")] = transcript
        for source, record in read.items():
            then = json.loads(source.read_bytes())
            assert as_far_as(then, record.as_json()) == then


@pytest.mark.flow
def test_commands_say_what_they_said_and_work_goes_on(machine):
    project = machine.project({"basket.py": (DEMO_PROJECT / "basket.py").read_bytes()})
    shutil.copytree(FIRST, project / ".zelda")
    _, compared, _, skipped = says_what_it_said(machine, project)

    passed = compared["evaluations"][0]["id"]
    assert "Running the tests" in machine.zelda(project, "show", compared["id"], "--replay").err
    assert machine.zelda(project, "report", compared["id"], "-o", "page.html").code == 0
    assert "Floor division" in (project / "page.html").read_text()
    assert machine.zelda(project, "apply", passed).code == 0
    assert "// 100" in (project / "basket.py").read_text()
    assert machine.zelda(project, "rescore", passed, "--json").only["outcome"] == "passed"
    resumed = machine.zelda(project, "resume", skipped["id"], "--budget", 1, "--json")
    assert resumed.only["outcome"] == "passed"


@pytest.mark.flow
def test_a_comparison_with_expectations_opens_whole(machine):
    project = machine.project({})
    shutil.copytree(EXPECTATIONS, project / ".zelda")
    (run,) = says_what_it_said(machine, project)

    assert "expect:by-touch" in [one["measure"] for one in run["comparisons"][0]["measures"]]
    assert machine.zelda(project, "report", "-o", "page.html").code == 0
    assert "by-touch" in (project / "page.html").read_text()


@pytest.mark.flow
def test_a_trim_opens_whole_and_can_be_applied(machine):
    project = machine.project(trims.FILES)
    shutil.unpack_archive(EXPECTATIONS / "trim.tar.gz", project / ".zelda", filter="data")
    (run,) = says_what_it_said(machine, project)

    assert machine.zelda(project, "apply", run["id"]).code == 0
    left = (project / "CLAUDE.md").read_text()
    assert "MARK" in left and "2019" not in left


@pytest.mark.flow
def test_a_run_that_the_first_release_was_killed_in_resumes(machine):
    """It was killed with two evaluations done, one under way and one waiting."""
    project = machine.project({})
    shutil.copytree(HERE / "format-1-killed", project / ".zelda")
    files = list(project.glob(".zelda/runs/*/result.json"))
    done = {f: f.read_bytes() for f in files if json.loads(f.read_bytes())["status"] == "done"}
    assert (len(files), len(done)) == (4, 2)

    ran = machine.zelda(project, "resume", "--jobs", 2, "--json")

    assert (ran.code, ran.json["status"]) == (0, "completed")
    assert [(one["passed"], one["n"]) for one in ran.json["suites"]] == [(2, 2), (0, 2)]
    assert {file: file.read_bytes() for file in done} == done
