"""`zelda new` and `zelda verify`, on a machine without a key."""

import signal

import pytest

from tests.machine import KEY, LOCAL, commit_all, eventually, finish, git, suite, tested_by, write

pytestmark = pytest.mark.flow


@pytest.fixture
def project(machine):
    root = machine.project({"total": "wrong\n", "Makefile": "test:\n\tsh tests/check.sh\n"})
    fix = {"total": "right\n", "tests/check.sh": "grep right total\n"}
    return commit_all(write(root, fix), "Fix the total")


def add(project, **commands):
    ends = {"ref": git(project, "rev-parse", "HEAD~"), "solution": "HEAD"}
    for name, command in commands.items():
        write(project, {f"zelda/test-{name}.yaml": tested_by(command, **ends)})


def left_behind(machine):
    places = ["workspaces/*/*/", "seeds/*/*", "history-*"]
    return machine.processes() + [path for place in places for path in machine.cached(place)]


def test_a_drafted_suite_is_verified_without_editing(machine, project):
    assert "zelda verify fix-the-total" in machine.zelda(project, "new", "--from-commit", "@").out
    ran = machine.zelda(project, "verify", "--json")
    (found,) = ran.json["suites"]
    assert (ran.code, found["status"]) == (0, "verified")
    results = [attempt["result"] for attempt in found["before"] + found["after"]]
    assert results == ["failed", "failed", "passed", "passed"]
    assert "No such file" not in found["before"][0]["output"]
    assert left_behind(machine) == []


def test_each_way_to_be_a_bad_suite_is_named(machine, project):
    machine.env["ANTHROPIC_API_KEY"] = KEY
    mark = machine.folder / "mark"
    add(
        project,
        easy="true",
        impossible=r"printf 'because [red]\033[2J%s' $ANTHROPIC_API_KEY; false",
        empty="grep right total && echo 'no tests ran in 0.01s'",
        flaky=f"grep right total && mkdir {mark}",
        untidy="grep right total && mkdir made",
    )
    ran = machine.zelda(project, "verify", "--json")
    assert {one["suite"]: one["status"] for one in ran.json["suites"]} == {
        "easy": "invalid",
        "impossible": "invalid",
        "empty": "invalid",
        "flaky": "flaky",
        "untidy": "verified",
    }
    assert ran.code == 1
    assert r"because [red]\x1b[2J" in ran.err
    assert KEY not in ran.out + ran.err


def test_setup_runs_once_and_no_trial_sees_anothers_files(machine, project):
    log = machine.folder / "log"
    setup = f"setupCommand: echo ran >> {log}; pwd > place\n"
    write(project, {"zelda.config.yaml": LOCAL + setup})
    add(project, tidy='mkdir made && [ "$(cat place)" = "$PWD" ] && grep right total')
    assert "tidy: verified" in machine.zelda(project, "verify").out
    assert log.read_text() == "ran\n"


def test_what_a_runner_cached_with_the_solution_passes_no_other_work(machine, project):
    cache = '"$TMPDIR/compiled"'
    command = f"[ -e {cache} ] || {{ sh tests/check.sh && touch {cache}; }}"
    ends = {"ref": "HEAD~", "solution": "HEAD", "hiddenTests": ["tests/check.sh"]}
    write(project, {"zelda/test-a.yaml": tested_by(command, **ends)})
    machine.env["TMPDIR"] = str(write(machine.folder / "shared", {"other": ""}))
    machine.serve()

    assert "a: verified" in machine.zelda(project, "verify").out
    (idle,) = machine.zelda(project, "run", "--json").json["evaluations"]
    assert idle["outcome"] == "failed"


def test_without_a_solution_nothing_is_called_verified(machine, project):
    write(project, {"zelda/test-open.yaml": tested_by("false"), "zelda/test-prose.yaml": suite()})
    ran = machine.zelda(project, "verify", "--trials", "1")
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "1 unproven, 1 skipped")
    assert "verified" not in ran.out
    assert machine.zelda(project, "verify", "prose").code == 1


def test_an_error_in_one_suite_leaves_the_others_their_turn(machine, project):
    add(project, good="grep right total")
    write(project, {"zelda/test-broken.yaml": tested_by("true", setupCommand="exit 3")})
    ran = machine.zelda(project, "verify", "--json", "--trials", "1")
    broken, good = ran.json["suites"]
    assert (ran.code, broken["error"]["code"]) == (2, "SETUP_COMMAND_FAILED")
    assert good["status"] == "verified"
    assert left_behind(machine) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing(machine, project, number):
    mark = machine.folder / "mark"
    add(project, slow=f"setsid sleep 500 & touch {mark}; sleep 500")
    process = machine.start(project, "verify")
    eventually(mark.exists)
    process.send_signal(number)
    assert finish(process).code == 130
    eventually(lambda: not left_behind(machine))


def test_clean_spares_a_verification_under_way(machine, project):
    mark, go = machine.folder / "mark", machine.folder / "go"
    add(project, slow=f"touch {mark}; until [ -e {go} ]; do sleep 0.1; done; grep right total")
    process = machine.start(project, "verify", "--trials", "1")
    eventually(mark.exists)
    assert "Removed" not in machine.zelda(project, "clean", "--yes").out
    go.touch()
    assert "slow: verified" in finish(process).out


def test_no_trial_sees_what_another_did_to_the_installed_packages(machine, project):
    log = machine.folder / "log"
    setup = f"setupCommand: echo ran >> {log}; mkdir node_modules; echo a > node_modules/a\n"
    write(project, {"zelda.config.yaml": LOCAL + setup})
    fresh = '[ "$(cat node_modules/a)" = a ] && mkdir node_modules/cache'
    add(project, adds=f"{fresh} && grep right total")
    assert (machine.zelda(project, "verify", "adds").code, log.read_text()) == (0, "ran\n")
    add(project, edits=f"{fresh} && echo b >> node_modules/a && grep right total")
    assert machine.zelda(project, "verify", "edits", "--trials", "1").code == 0
