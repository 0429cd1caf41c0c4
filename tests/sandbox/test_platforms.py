"""What Zelda does for platforms that CI lacks, as far as Linux can show it."""

from dataclasses import replace

import pytest

from tests.sandbox.replay import Replay, answer
from zelda.config.toolchain import Toolchain, choose_image, pytest_toolchain
from zelda.errors import ZeldaError
from zelda.process import execute, shell_command
from zelda.records.files import when_unlocked
from zelda.sandbox.container.network import Network, first_hop, require_loopback
from zelda.sandbox.detection import detect_runtime
from zelda.sandbox.local import for_cmd


async def rootless_docker(version):
    info = answer("docker", "info")
    text = info.stdout.replace(b"20.10.24+dfsg1", version)
    text = text.replace(b"Security Options:\n", b"Security Options:\n  rootless\n")
    return await detect_runtime(Replay(replace(info, stdout=text)))


async def test_only_an_old_rootless_docker_is_refused_for_a_model_on_loopback():
    require_loopback(await detect_runtime(Replay(answer("docker", "info"))))
    require_loopback(await rootless_docker(b"29.5.0"))
    with pytest.raises(ZeldaError, match=r"rootless Docker 28\.1\.1 cannot reach"):
        require_loopback(await rootless_docker(b"28.1.1"))


def test_a_proxy_on_loopback_gets_the_name_that_a_virtual_machine_has_for_the_host():
    proxy, host = "http://127.0.0.1:3128", "host.docker.internal"
    assert first_hop("https://gateway.example", proxy) == proxy
    assert Network(host_name=host).proxy_variables({"HTTPS_PROXY": proxy, "NO_PROXY": "a"}) == {
        "HTTPS_PROXY": f"http://{host}:3128",
        "NO_PROXY": f"a,{host}",
        "no_proxy": f"a,{host}",
    }


async def test_on_windows_the_shell_gets_a_script_as_one_unquoted_line(tmp_path):
    script = 'echo "a  b"'
    command = shell_command(script, {}, cwd=tmp_path, timeout=60, windows=True)
    assert command.argv == [script] and (await execute(command)).text.strip() == "a  b"


def test_the_commands_that_init_writes_are_respelled_for_cmd(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[project]\noptional-dependencies.test = []\n")
    python = pytest_toolchain(tmp_path)
    _, node = choose_image(Toolchain(None, "pnpm install", None))

    assert for_cmd(python.setup_command) == (
        r'python -m venv .venv && .venv\Scripts\pip install -q -e ".[test]" pytest'
    )
    assert for_cmd(python.test_command) == r".venv\Scripts\python -m pytest"
    assert for_cmd(node.setup_command) == "(where pnpm || npm install -g pnpm) && pnpm install"


def test_only_on_windows_is_a_locked_file_tried_again():
    def locked_once():
        attempts.append(1)
        if len(attempts) == 1:
            raise PermissionError
        return "replaced"

    attempts = []
    assert when_unlocked(locked_once, windows=True) == "replaced"
    attempts = []
    with pytest.raises(PermissionError):
        when_unlocked(locked_once, windows=False)
