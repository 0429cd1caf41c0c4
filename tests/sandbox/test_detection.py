import pytest

from zelda.process import Completed
from zelda.sandbox.detection import Runtime, detect_runtime

MISSING = Completed(None, stderr="No such file or directory")


@pytest.mark.parametrize(
    ("docker", "podman", "expected"),
    [
        (Completed(0), Completed(0), Runtime("docker")),
        (Completed(None, timed_out=True), Completed(0), Runtime("podman")),
        (MISSING, MISSING, Runtime(None)),
        (
            Completed(None, timed_out=True),
            MISSING,
            Runtime(None, "Docker is installed, but did not answer within 5 seconds."),
        ),
        (
            Completed(1, stderr="permission denied while trying to connect to the daemon socket"),
            MISSING,
            Runtime(None, "Docker is installed, but this user may not use it: permission denied."),
        ),
        (
            MISSING,
            Completed(125, stderr="Error: bad storage"),
            Runtime(None, "Podman is installed, but `podman info` failed: Error: bad storage"),
        ),
    ],
)
async def test_docker_then_podman_with_the_cause(docker, podman, expected):
    async def execute(command):
        assert (command.argv[1], command.timeout) == ("info", 5)
        return {"docker": docker, "podman": podman}[command.argv[0]]

    assert await detect_runtime(execute) == expected
