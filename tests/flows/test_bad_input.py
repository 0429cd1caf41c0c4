import pytest

from tests.machine import DONE, LOCAL, SCRIPTS, bash, stored, suite, tested_by, write

pytestmark = pytest.mark.flow
JUDGED = suite(metrics={"requirementFulfillment": True})


def refusal(ran):
    error = ran.json.get("error") or ran.json["evaluations"][0]["error"]
    assert error["message"] and error["userMessage"] and error["code"] in ran.err
    return ran.code, error["code"]


@pytest.fixture
def closed_url(closed_port):
    return f"http://127.0.0.1:{closed_port}"


@pytest.mark.parametrize(
    ("files", "arguments", "expected"),
    [
        ({}, [], (2, "CONFIG_NOT_FOUND")),
        ({"zelda.yaml": "execution: {backend: docker}"}, [], (2, "CONFIG_VALIDATION_FAILED")),
        (
            {"zelda.yaml": LOCAL, "zelda/test-a.yaml": "prompt: x"},
            [],
            (2, "SUITE_VALIDATION_FAILED"),
        ),
        ({"zelda.yaml": LOCAL, "zelda/README": ""}, [], (1, "NO_SUITES")),
        ({"zelda.yaml": LOCAL, "zelda/test-a.yaml": suite()}, [], (2, "API_KEY_MISSING")),
        (
            {"zelda.yaml": LOCAL, "zelda/test-a.yaml": suite()},
            ["--scripted", "no"],
            (2, "SCRIPT_INVALID"),
        ),
        ({}, ["--backend", "docker"], (2, "INVALID_ARGUMENT")),
    ],
)
def test_what_cannot_run_is_refused_before_a_run_exists(machine, files, arguments, expected):
    folder = write(machine.folder / "project", {"README": "", **files})

    assert refusal(machine.zelda(folder, "run", "--json", *arguments)) == expected
    assert not (folder / ".zelda/runs").exists()


def test_a_missing_git(machine):
    project = machine.project({"zelda/test-a.yaml": suite()})
    machine.env["PATH"] = f"{machine.bin}:{SCRIPTS}"

    assert refusal(machine.zelda(project, "run", "--json")) == (2, "GIT_NOT_FOUND")


@pytest.mark.parametrize("counts_tokens", [True, False])
def test_a_wrong_key_stops_the_run_at_the_first_refusal(machine, counts_tokens):
    project = machine.project({"zelda/test-a.yaml": suite(), "zelda/test-b.yaml": suite()})
    model = machine.serve(lambda r: 404 if "count_tokens" in r.path and not counts_tokens else 401)

    ran = machine.zelda(project, "run", "--jobs", 1, "--json")

    assert refusal(ran) == (2, "API_KEY_REFUSED")
    assert [evaluation["status"] for evaluation in ran.json["evaluations"]] == ["error"] * 2
    assert len(model.requests) <= 2


def test_an_unreachable_judge_is_found_before_the_agent_is_paid(machine, closed_url):
    config = f"{LOCAL}gatewayUrl: {closed_url}/v1\n"
    project = machine.project({"zelda.config.yaml": config, "zelda/test-a.yaml": JUDGED})
    model = machine.serve()

    ran = machine.zelda(project, "run", "--json")

    assert refusal(ran) == (2, "API_UNREACHABLE")
    assert f"Send your API key to {closed_url}" in ran.err and not model.requests


def test_a_failing_setup_command_is_not_the_agents_failure(machine):
    project = machine.project({"zelda/test-a.yaml": suite(setupCommand="echo no lock; exit 3")})
    model = machine.serve()

    ran = machine.zelda(project, "run", "--json")

    assert refusal(ran) == (2, "SETUP_COMMAND_FAILED")
    assert "no lock" in ran.only["error"]["message"] and not model.requests


def test_an_outage_is_an_error_and_keeps_the_transcript(machine):
    project = machine.project({"zelda/test-a.yaml": tested_by("true")})
    machine.serve(lambda request: 500 if request.replies else None, agent=[bash("true"), DONE])
    machine.env["CLAUDE_CODE_MAX_RETRIES"] = "1"

    ran = machine.zelda(project, "run", "--json")

    assert refusal(ran) == (2, "API_UNAVAILABLE") and ran.only["outcome"] is None
    assert len(stored(project, ran.only, "transcript.json")["messages"]) == 1


def test_a_script_that_runs_out_says_so(machine):
    project = machine.project(
        {"zelda/test-a.yaml": suite(), "s.yaml": "agent: [{tool: Bash, input: {command: ls}}]"}
    )

    ran = machine.zelda(project, "run", "--scripted", "s.yaml", "--json")

    assert "no step 2" in ran.only["error"]["message"]


def test_a_prompt_that_never_reaches_the_model_is_not_graded(machine):
    project = machine.project({"zelda/test-a.yaml": tested_by("true", prompt="/cost is wrong")})
    machine.serve()

    assert refusal(machine.zelda(project, "run", "--json")) == (2, "EXECUTION_SESSION_FAILED")
