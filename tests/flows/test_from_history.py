"""`zelda new --from-history`, on a history with a good, a useless and a flaky commit."""

import signal

import pytest
import yaml

from tests.machine import commit_all, eventually, finish, write
from zelda.agents.scripted.script import Step

pytestmark = pytest.mark.flow

# It prints what pytest would, and starts in a fraction of the time.
RUNNER = """\
for file in tests/*.sh; do . ./$file; done > out
cat out
echo "$(grep -c ^FAILED out) failed, $(grep -c ^PASSED out) passed in 0.1s"
! grep -q ^FAILED out
"""


def case(name, check):
    return f"{check} && echo PASSED t.sh::{name} || echo FAILED t.sh::{name}\n"


def history(machine, *commits):
    root = machine.project({"Makefile": "test:\n\t@sh run\n", "run": RUNNER})
    for subject, file, tests in commits:
        commit_all(write(root, {file: f"# {subject}\n", "tests/t.sh": tests}), subject)
    return root


def test_suites_spread_rejections_are_explained_and_a_second_search_goes_on(machine):
    project = history(
        machine,
        ("Fix the oldest total", "a.sh", case("old", "grep -qs oldest a.sh")),
        ("Fix the second basket", "b.sh", case("second", "grep -qs second b.sh")),
        ("Fix the third basket", "b.sh", case("third", "grep -qs third b.sh")),
        ("Fix nothing that matters", "c.sh", case("always", "true")),
    )
    ran = machine.zelda(project, "new", "--from-history", "2", "-j", "1", "--json")
    names = [one["suite"] for one in ran.json["suites"]]
    assert (ran.code, names) == (0, ["fix-the-third-basket", "fix-the-oldest-total"])
    assert "runs all tests" in ran.json["suites"][0]["warnings"][0]["message"]
    (rejected,) = ran.json["rejected"]
    assert "pass before any work" in rejected["reason"]

    again = machine.zelda(project, "new", "--from-history", "3", "--json").json
    assert ([one["isNew"] for one in again["suites"]], again["rejected"]) == (
        [False, False, True],
        [],
    )
    short = machine.zelda(project, "new", "--from-history", "4")
    assert (short.code, "3 of 4 suites" in short.out) == (1, True)
    assert len(list(project.glob("zelda/test-fix-*"))) == 3


def test_a_model_words_the_verified_commits_and_its_failure_loses_no_suite(machine):
    project = history(
        machine,
        ("Fix the oldest total", "a.sh", case("oldest", "[ -e a.sh ]")),
        ("Fix the second basket", "b.sh", case("second", "[ -e b.sh ]")),
        ("Fix nothing that matters", "c.sh", case("always", "true")),
    )

    def answer(request):
        prompt = " " if "second basket" in request.opening else "Totals are wrong without a.sh."
        given = {"prompt": prompt, "acceptanceCriteria": ["Totals are right"]}
        return Step(tool="StructuredOutput", input=given)

    model = machine.serve(answer)
    ran = machine.zelda(project, "new", "--from-history", "2", "--write-prompt", "--json")
    prompts = [
        yaml.safe_load((project / f"zelda/test-fix-the-{name}.yaml").read_text())["prompt"]
        for name in ("oldest-total", "second-basket")
    ]
    assert prompts[0].startswith("Totals are wrong") and prompts[1].startswith("Fix the second")
    assert ran.out.count("The prompt is the commit's message") == 1
    assert "nothing that matters" not in model.heard()


def test_flaky_and_failing_tests_are_left_out(machine):
    mark = machine.folder / "mark"
    # It changes its ending each time that it runs with the solution.
    flaky = case("flaky", f"{{ [ ! -e a.sh ] || mkdir {mark} || ! rmdir {mark}; }} 2>/dev/null")
    tests = case("new", "[ -e a.sh ]") + case("old", "true") + case("offline", "false") + flaky
    project = history(machine, ("Fix the basket's total", "a.sh", tests))
    (made,) = machine.zelda(project, "new", "--from-history", "1", "--json").json["suites"]
    assert made["tests"] == {
        "failToPass": ["t.sh::new"],
        "passToPass": ["t.sh::old"],
        "failing": ["t.sh::offline"],
        "flaky": ["t.sh::flaky"],
    }
    file = project / made["file"]
    assert machine.zelda(project, "verify", made["suite"]).code == 0
    written = yaml.safe_load(file.read_text())
    assert written.pop("flakyTests") == ["t.sh::flaky"]
    file.write_text(yaml.safe_dump(written))
    ran = machine.zelda(project, "verify", made["suite"])
    assert (ran.code, '- "t.sh::flaky"' in ran.out) == (1, True)


def test_an_interrupt_keeps_what_was_verified_and_nothing_else(machine):
    mark = machine.folder / "mark"
    project = history(
        machine,
        ("Fix the slowest basket", "a.sh", f"touch {mark}; sleep 500\n"),
        ("Fix the quickest basket", "b.sh", case("quick", "[ -e b.sh ]")),
    )
    process = machine.start(project, "new", "--from-history", "2", "-j", "1")
    eventually(mark.exists)
    process.send_signal(signal.SIGINT)
    assert finish(process).code == 130
    assert [f.name for f in project.glob("zelda/test-fix-*")] == [
        "test-fix-the-quickest-basket.yaml"
    ]
    eventually(lambda: not machine.processes() + list(machine.cached("seeds/*/*")))
