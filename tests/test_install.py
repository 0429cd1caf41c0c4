"""Zelda works when installed as users install it, far from this checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.machine import SCRIPTS, commit_all, suite, write
from tests.surroundings import REPOSITORY

pytestmark = pytest.mark.surroundings


def run(*command, **options) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def source(tmp_path) -> Path:
    """A copy of what a commit of the working tree would hold."""
    listing = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=REPOSITORY)
    for name in listing.split("\0"):
        if (REPOSITORY / name).is_file():
            copy = tmp_path / "source" / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, copy)
    return tmp_path / "source"


def wheel(source: Path) -> str:
    # `build` goes through the source distribution, so a file missing from that fails too.
    run(sys.executable, "-m", "build", "--outdir", source.parent / "dist", source)
    [built] = (source.parent / "dist").glob("*.whl")
    return str(built)


def git_url(source: Path) -> str:
    return f"git+{commit_all(source).as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_demo_passes_in_a_fresh_environment(package, source, machine, tmp_path):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin" / "pip", "install", "--no-compile", package(source), cwd=tmp_path)
    shutil.rmtree(source)

    # As after `pipx install`: neither this environment nor the checkout's is on PATH.
    path = [folder for folder in machine.env["PATH"].split(os.pathsep) if folder != str(SCRIPTS)]
    env = {**machine.env, "PATH": os.pathsep.join(path)}
    output = run(venv / "bin" / "zelda", "demo", cwd=machine.home, env=env)

    assert "scripted" in output
    assert "passed" in output
    project = machine.project({"zelda/test-a.yaml": suite()})
    without_dask = [venv / "bin" / "zelda", "run", "--scheduler", "tcp://127.0.0.1:1"]
    refusal = subprocess.run(without_dask, cwd=project, env=env, capture_output=True, text=True)
    assert "CLUSTER_NOT_INSTALLED" in refusal.stderr
    write(project, {"zelda.config.yaml": "execution: {agent: codex, backend: local}"})
    without_codex = [venv / "bin" / "zelda", "run"]
    refusal = subprocess.run(without_codex, cwd=project, env=env, capture_output=True, text=True)
    assert "AGENT_NOT_INSTALLED" in refusal.stderr
    assert "/path/to/zelda[codex]" in refusal.stderr  # On a registry, the name is a stranger's.
    shutil.rmtree(venv)  # Half a gigabyte, and pytest keeps the folders of its last three runs.
