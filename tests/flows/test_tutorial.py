"""Runs the tutorial's commands, and holds their output against what the page shows."""

import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.flow

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/tutorial.md"


def steps():
    """Gives each command in a `console` block, with the lines that the page shows after it."""
    session = "".join(re.findall(r"(?s)```console\n(.*?)```", PAGE.read_text()))
    for step in re.split(r"(?m)^\$ ", session)[1:]:
        command, *shown = step.splitlines()
        yield command, [line for line in shown if line.strip() not in ("", "…")]


def without_figures(text):
    """Times, prices and ids differ between runs, and the terminal's width moves the spaces."""
    return " ".join(re.sub(r"\d+(\.\d+)?", "0", text).split())


def test_the_tutorial_prints_what_it_shows(machine):
    folder, env = machine.folder, machine.env | {"ZELDA": str(ROOT)}
    printed = ""
    for command, shown in steps():
        if command.startswith("cd "):
            folder /= command.removeprefix("cd ")
            continue
        ran = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {command}"],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert ran.returncode == 0, f"{command}\n{ran.stdout}"
        output = without_figures(ran.stdout)
        assert [line for line in shown if without_figures(line) not in output] == [], ran.stdout
        printed += ran.stdout

    assert "Keep this edit" in printed
