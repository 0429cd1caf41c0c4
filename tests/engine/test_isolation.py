"""The real Claude Code in a real container."""

import contextlib
import signal

import psutil
import pytest

from tests.engine.private import IMAGE, NO_GLIBC_IMAGE, USER_IMAGE
from tests.machine import DONE, KEY, bash, events, eventually, finish, stored, suite, tested_by
from zelda.workspace.places import project_key

pytestmark = [pytest.mark.engine, pytest.mark.flow]
WAITING = [{"say": "Waiting.", **bash("sleep 500")}, DONE]


def project_on(machine, image, files, more=""):
    return machine.project(
        {"zelda.config.yaml": f"execution: {{image: '{image}', {more}}}", **files}
    )


def left_of(project, podman):
    return podman.holding(f"zelda.project={project_key(project)}")


def test_the_agent_finds_nothing_of_the_host_and_the_checks_no_key(machine, podman):
    checks = 'test -f made -a "$LISTED" = yes && ! cat /proc/[0-9]*/environ | grep sk-ant'
    files = {"CLAUDE.md": "MARK_PROJECT", "zelda/test-a.yaml": tested_by(checks)}
    project = project_on(machine, USER_IMAGE, files, "env: [LISTED]")
    (machine.home / "host-file").write_text("MARK_HOST_FILE")
    machine.env |= {"LISTED": "yes", "UNLISTED": "MARK_UNLISTED", "ftp_proxy": "MARK_PROXY"}
    look = f"cat {machine.home}/host-file; ls {project} && echo MARK_$((1+1)); env"
    public = []

    def while_the_agent_lives(request):
        if request.replies == 1:
            public.append(podman("inspect", *left_of(project, podman)))
            for process in psutil.process_iter():
                with contextlib.suppress(psutil.Error):
                    public.extend(process.cmdline())

    steps = [bash(look), bash("touch made; setsid nohup sleep 500 >/dev/null 2>&1 &"), DONE]
    model = machine.serve(while_the_agent_lives, agent=steps)

    ran = machine.zelda(project, "run", "--json")

    assert (ran.only["outcome"], ran.only["executionBackend"]) == ("passed", "container"), ran.err
    assert "MARK_PROJECT" in model.heard() and "LISTED=yes" in model.heard()
    for mark in ("MARK_HOST_FILE", "MARK_2", "MARK_UNLISTED", "MARK_PROXY"):
        assert mark not in model.heard()
    assert "zelda.project" in public[0] and KEY not in "".join(public)
    assert "b/made" in stored(project, ran.only, "changes.patch")
    assert stored(project, ran.only)["provenance"]["loaded"]["instructions"] == ["CLAUDE.md"]
    assert not left_of(project, podman)


def test_no_container_is_left_after_a_failure_or_a_time_out(machine, podman):
    files = {
        "zelda/test-fails.yaml": tested_by("false", setupCommand="echo x > by-setup"),
        "zelda/test-setup.yaml": suite(setupCommand="false"),
        "zelda/test-slow.yaml": tested_by("true", prompt="SLOW", execution={"timeoutSeconds": 10}),
    }
    project = project_on(machine, IMAGE, files)
    machine.serve(cases=[{"when": "SLOW", "agent": WAITING}])

    fails, setup, slow = machine.zelda(project, "run", "--json").json["evaluations"]

    assert (fails["outcome"], setup["status"], slow["outcome"]) == ("failed", "error", "failed")
    assert stored(project, fails, "changes.patch") == ""
    assert stored(project, slow, "transcript.json")["messages"][0]["content"] == "Waiting."
    assert not left_of(project, podman)


@pytest.mark.parametrize("blow", ["ctrl-c", "engine"])
def test_a_session_cut_short_keeps_its_transcript_and_leaves_no_container(machine, podman, blow):
    project = project_on(machine, IMAGE, {"zelda/test-a.yaml": tested_by("true")})
    machine.serve(agent=WAITING)
    running = machine.start(project, "run", "--json")
    eventually(lambda: "sleep 500" in events(project))

    if blow == "ctrl-c":
        running.send_signal(signal.SIGINT)
    else:
        podman("kill", *left_of(project, podman))
    evaluation = finish(running).only

    expected = ("cancelled", None) if blow == "ctrl-c" else ("error", "CONTAINER_EXEC_FAILED")
    assert (evaluation["status"], (evaluation["error"] or {}).get("code")) == expected
    assert stored(project, evaluation, "transcript.json")["messages"][0]["content"] == "Waiting."
    assert not left_of(project, podman)


@pytest.mark.parametrize(
    ("image", "cause"), [(NO_GLIBC_IMAGE, "glibc"), ("localhost:1/none", "pull")]
)
def test_an_image_of_no_use_is_an_error_that_is_rolled_back(machine, podman, image, cause):
    project = project_on(machine, image, {"zelda/test-a.yaml": suite()})
    model = machine.serve()

    error = machine.zelda(project, "run", "--json").only["error"]

    assert error["code"] == "CONTAINER_START_FAILED" and cause in str(error)
    assert not left_of(project, podman) and not model.requests


def test_agentbox_builds_its_image_once_and_does_nothing_else(machine, podman):
    """The stand-in does what agentbox does, with an image that needs no registry."""
    profile = "echo 'echo A banner; export PATH=/from-profile:$PATH' > /home/dev/.profile"
    (machine.folder / "Dockerfile").write_text(f"FROM {USER_IMAGE}\nRUN {profile}\n")
    machine.stand_in(
        "agentbox",
        f"""set -e; echo >> {machine.folder}/calls; mkdir -p "$HOME/.agentbox"
        docker build -t agentbox:latest {machine.folder}
        docker volume create agentbox-claude; docker run -it agentbox:latest""",
    )
    files = {
        "zelda.config.yaml": "",
        "zelda/test-a.yaml": tested_by("echo $PATH | grep from-profile"),
    }
    project = machine.project(files)
    machine.serve()

    outcomes = [machine.zelda(project, "run", "--json").only["outcome"] for _ in range(2)]

    assert outcomes == ["passed"] * 2 and (machine.folder / "calls").read_text() == "\n"
    assert "agentbox" not in podman("volume", "ls") and not (machine.home / ".agentbox").exists()


def test_trials_share_the_package_managers_downloads(machine, podman):
    setup = "d=$PIP_CACHE_DIR; mkdir -p $d && echo >> $d/seen && wc -l < $d/seen > n"
    project = project_on(
        machine, USER_IMAGE, {"zelda/test-a.yaml": tested_by("grep 2 n", setupCommand=setup)}
    )
    machine.serve()

    ran = machine.zelda(project, "run", "--trials", 2, "--jobs", 1, "--json")

    assert [evaluation["outcome"] for evaluation in ran.json["evaluations"]] == ["failed", "passed"]
    assert not left_of(project, podman)
