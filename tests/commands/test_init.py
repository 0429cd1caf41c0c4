import pytest

from tests.machine import write
from zelda.commands.authoring.init import initialise
from zelda.commands.check import check
from zelda.config.project import load_project, load_suites
from zelda.config.toolchain import detect_toolchain

PNPM = "command -v pnpm || npm install -g pnpm; pnpm install --frozen-lockfile"
NODE = {"package.json": '{"scripts": {"test": "vitest"}}'}


@pytest.fixture(autouse=True)
def only_the_machines_programs(machine, monkeypatch):
    monkeypatch.setenv("PATH", str(machine.bin))


@pytest.mark.parametrize(
    ("programs", "files", "image", "devcontainer"),
    [
        (["agentbox", "devcontainer"], {".devcontainer.json": "{}"}, None, None),
        (["devcontainer"], {".devcontainer.json": "{}"}, None, True),
        ([], {".devcontainer.json": "{}", **NODE}, "docker.io/library/node:22", None),
        (["devcontainer"], {"go.mod": ""}, "docker.io/library/golang:1", None),
        ([], {}, "docker.io/library/buildpack-deps:bookworm", None),
    ],
)
def test_init_picks_a_source(machine, tmp_path, programs, files, image, devcontainer):
    for name in programs:
        machine.stand_in(name, "exit 1")

    initialise(write(tmp_path, files), force=False)

    execution = load_project(tmp_path).config.execution
    assert (execution.image, execution.devcontainer) == (image, devcontainer)
    assert check([], tmp_path) == []


@pytest.mark.parametrize(
    ("files", "setup", "test"),
    [
        ({}, None, None),
        ({**NODE, "pnpm-lock.yaml": ""}, PNPM, "pnpm test"),
        ({**NODE, "pnpm-lock.yaml": "lockfileVersion: '9.0'"}, PNPM, "pnpm test"),
        (
            {**NODE, "pnpm-lock.yaml": "lockfileVersion: '6.0'"},
            PNPM.replace("pnpm install", "pnpm dlx pnpm@8 install"),
            "pnpm test",
        ),
        ({"package.json": "{", "package-lock.json": ""}, "npm ci", None),
        ({"pyproject.toml": "", "uv.lock": "", "tests/a": ""}, "uv sync --frozen", "uv run pytest"),
        ({"go.mod": ""}, None, "go test ./..."),
    ],
)
def test_init_fills_in_what_it_finds_and_leaves_nothing_to_fix(tmp_path, files, setup, test):
    initialise(write(tmp_path, files), force=False)

    (example,) = load_suites(load_project(tmp_path))
    assert (example.setup_command, example.test_command) == (setup, test)
    assert ("functionalCorrectness" in example.metrics.enabled()) == bool(test)
    assert check([], tmp_path) == []


def test_init_keeps_what_exists_unless_forced(tmp_path):
    write(tmp_path, {"zelda.yaml": "testDir: evals", ".gitignore": "a\r\nb"})

    for _ in range(2):
        initialise(tmp_path, force=False)
    assert (tmp_path / "zelda.yaml").read_text() == "testDir: evals"
    assert (tmp_path / "evals/test-example.yaml").exists()
    assert (tmp_path / ".gitignore").read_bytes() == b"a\r\nb\r\n.zelda/\r\n"

    initialise(tmp_path, force=True)
    assert "# agentboxPath" in (tmp_path / "zelda.yaml").read_text()


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        (
            {"requirements/tests.in": "", "requirements/tests.txt": ""},
            "-r requirements/tests.in -e .",
        ),
        ({"pyproject.toml": "[project.optional-dependencies]\ntests = []"}, "-e '.[tests]'"),
        (
            {"tox.ini": "[testenv]\nextras = a, b\ndeps =\n  mock>=2 #\n  py27: six\n  $(x)\n"},
            """-e '.[a,b]' "mock>=2\"""",
        ),
        (
            {"pyproject.toml": '[dependency-groups]\ntest = [{include-group = "a"}]\na = ["six"]'},
            "-e . six",
        ),
    ],
)
def test_the_dependencies_of_python_tests_are_installed(tmp_path, files, wanted):
    toolchain = detect_toolchain(write(tmp_path, {"setup.py": "", **files}))
    assert toolchain.setup_command.endswith(f"install -q {wanted} pytest")
