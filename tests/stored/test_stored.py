"""What an earlier Zelda stored opens whole, and can still be worked with. It is all scripted."""

import json
import shutil
from pathlib import Path

import pytest

from zelda.operations.demo import DEMO_PROJECT
from zelda.records.results import Results

FOLDERS = sorted(said.parent for said in Path(__file__).parent.glob("*/said.json"))
pytestmark = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def as_far_as(then, now):
    """`now` without the keys that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], now[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [as_far_as(*pair) for pair in zip(then, now, strict=True)]
    return now


def test_nothing_of_a_record_is_lost_in_reading(folder):
    results, files = Results(folder / "runs"), sorted(folder.glob("runs/*/result.json"))
    assert len(files) == 4
    for file in files:
        read = {file: results.load(file.parent.name)}
        if transcript := results.transcript(file.parent.name):
            read[file.with_name("transcript.json")] = transcript
        for source, record in read.items():
            then = json.loads(source.read_bytes())
            assert as_far_as(then, record.as_json()) == then


@pytest.mark.flow
def test_commands_say_what_they_said_and_work_goes_on(machine, folder):
    project = machine.project({"basket.py": (DEMO_PROJECT / "basket.py").read_bytes()})
    shutil.copytree(folder, project / ".zelda")
    said = json.loads((folder / "said.json").read_bytes())
    for command, then in said.items():
        assert as_far_as(then, machine.zelda(project, *command.split(), "--json").json) == then

    _, compared, _, skipped = said.values()
    passed = compared["evaluations"][0]["id"]
    assert "Running the tests" in machine.zelda(project, "show", compared["id"], "--replay").err
    assert machine.zelda(project, "report", compared["id"], "-o", "page.html").code == 0
    assert "Floor division" in (project / "page.html").read_text()
    assert machine.zelda(project, "apply", passed).code == 0
    assert "// 100" in (project / "basket.py").read_text()
    assert machine.zelda(project, "rescore", passed, "--json").only["outcome"] == "passed"
    resumed = machine.zelda(project, "resume", skipped["id"], "--budget", 1, "--json")
    assert resumed.only["outcome"] == "passed"
