import os
import pty

import pytest

from tests.machine import finish, suite, write
from zelda.sandbox.detection import NO_RUNTIME

pytestmark = pytest.mark.flow
TWO_SUITES = {"zelda.config.yaml": "", "zelda/test-a.yaml": suite(), "zelda/test-b.yaml": suite()}


def on_a_terminal(machine, project, typed, *arguments):
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    running = machine.start(project, *arguments, stdin=theirs, stderr=theirs)
    os.close(theirs)
    screen = b""
    try:
        while chunk := os.read(ours, 65536):
            screen += chunk
    except OSError:  # How Linux says that the other side has closed.
        pass
    os.close(ours)
    return finish(running).code, screen.decode()


def test_without_a_runtime_a_run_warns_once_and_goes_on_locally(machine):
    project = machine.project(TWO_SUITES)
    machine.serve()

    ran = machine.zelda(project, "run", "--json")

    assert ran.err.count(f"{NO_RUNTIME}\nCause: Docker is installed, but not running.") == 1
    backends = {(e["requestedBackend"], e["executionBackend"]) for e in ran.json["evaluations"]}
    assert backends == {("container", "local")}


def test_the_fallback_is_not_announced_when_nothing_will_run(machine):
    ran = machine.zelda(machine.project(TWO_SUITES), "run")
    assert "No API key" in ran.err and NO_RUNTIME not in ran.err


def test_doctor_names_every_key_that_is_sent(machine):
    machine.env |= {"ANTHROPIC_API_KEY": "one-dummy-key", "ANTHROPIC_AUTH_TOKEN": "another-dummy"}
    source = machine.zelda(machine.project(TWO_SUITES), "doctor", "--json").json["keySource"]
    assert "ANTHROPIC_API_KEY" in source and "ANTHROPIC_AUTH_TOKEN" in source


def test_a_terminal_is_asked_once_about_the_fallback(machine):
    project = machine.project(TWO_SUITES)
    machine.env["TERM"] = "xterm"
    model = machine.serve()

    code, screen = on_a_terminal(machine, project, "n\n", "run", "a")
    assert code == 1 and f"\x1b[33m{NO_RUNTIME}" in screen and not model.requests
    code, screen = on_a_terminal(machine, project, "y\n", "run", "a")
    assert code == 0 and "Go on?" in screen
    code, screen = on_a_terminal(machine, project, "", "run", "a")
    assert code == 0 and "Go on?" not in screen


def test_a_local_run_asks_no_engine(machine):
    project = machine.project({"zelda/test-a.yaml": suite()})
    machine.stand_in("docker", f"touch {machine.folder}/asked")
    machine.serve()

    assert machine.zelda(project, "run").code == 0
    assert not (machine.folder / "asked").exists()


def test_a_runtime_without_agentbox_never_falls_back(machine):
    project = machine.project(TWO_SUITES)
    machine.stand_in("podman", "exit 0")
    machine.serve()

    error = machine.zelda(project, "run", "--json").json["error"]
    assert error["code"] == "AGENTBOX_NOT_FOUND" and "fletchgqc/agentbox" in error["userMessage"]

    write(project, {"zelda.config.yaml": "execution: {agentboxPath: /no/agentbox}"})
    error = machine.zelda(project, "run", "--json").json["error"]
    assert error["code"] == "AGENTBOX_PATH_INVALID"
    assert error["message"] == "Configured agentboxPath does not exist: /no/agentbox"


def test_require_container_never_falls_back(machine):
    project = machine.project(
        TWO_SUITES | {"zelda.config.yaml": "execution: {requireContainer: true}"}
    )
    model = machine.serve()

    ran = machine.zelda(project, "run", "--json")

    assert (ran.code, ran.json["error"]["code"]) == (2, "RUNTIME_UNAVAILABLE")
    assert NO_RUNTIME not in ran.err and not model.requests


def test_doctor_gives_the_backend_of_each_suite_and_the_problems(machine):
    project = machine.project(TWO_SUITES | {"zelda/test-c.yaml": "prompt: x"})

    ran = machine.zelda(project, "doctor", "--json")

    assert (ran.code, ran.json["runtime"], ran.json["backend"]) == (1, None, "local")
    assert ran.json["suites"] == [{"suite": name, "backend": "local"} for name in "ab"]
    codes = {problem["code"] for problem in ran.json["problems"]}
    assert codes == {"SUITE_VALIDATION_FAILED", "API_KEY_MISSING", "RUNTIME_UNAVAILABLE"}


def test_doctor_is_content_with_a_local_project_and_a_key(machine):
    project = machine.project({"zelda/test-a.yaml": suite()})
    machine.serve()

    ran = machine.zelda(project, "doctor")

    assert ran.code == 0 and "No problems found." in ran.out


def test_doctor_names_the_engine_and_what_a_devcontainer_needs(machine):
    files = {"zelda.config.yaml": "execution: {devcontainer: true}", "zelda/test-a.yaml": suite()}
    project = machine.project(files)
    machine.stand_in("docker", "echo ' Server Version: 27.1.0'")
    machine.serve()
    machine.env["PATH"] = os.pathsep.join([str(machine.bin), "/usr/bin", "/bin"])

    told = machine.zelda(project, "doctor", "--json").json
    assert (told["runtimeVersion"], told["devcontainerCli"]) == ("27.1.0", None)
    codes = [problem["code"] for problem in told["problems"]]
    assert codes == ["DEVCONTAINER_CLI_NOT_FOUND", "DEVCONTAINER_NOT_FOUND"]

    machine.stand_in("devcontainer", "exit 1")
    ran = machine.zelda(write(project, {".devcontainer.json": "{}"}), "doctor")
    assert ran.code == 0 and "docker 27.1.0" in ran.out and "bin/devcontainer" in ran.out
