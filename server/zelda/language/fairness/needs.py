"""Models what a suite's hidden tests need, and keeps that for the editor, which runs no git."""

import contextlib
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from zelda.errors import ZeldaError
from zelda.records.files import Record


class Need(Record):
    """Holds one thing that the tests take from the solution, and that the starting code lacks."""

    kind: Literal["file", "name", "signature", "text"]
    subject: str
    terms: list[str]
    """A prompt meets the need when it has all of these."""
    line: str
    """This states the need in an interface."""


class Needs(Record):
    """Holds all that a prompt is checked against. None of it depends on the prompt."""

    interface: list[Need] = []
    new_tests: list[str] = []
    """These are the titles of the tests that the solution adds."""
    fix: list[str] = []
    """These runs of tokens occur in the solution's own code, and nowhere that an agent may see."""


def remember(needs: Needs, project_root: Path, suite: Mapping[str, Any]) -> None:
    """`suite` has the keys of the suite's file."""
    file = _file(project_root, suite)
    with contextlib.suppress(OSError):  # Only the editor's findings depend on it.
        file.parent.mkdir(parents=True, exist_ok=True)
        (file.parent / ".gitignore").write_text("*\n")
        needs.save(file, durable=False)


def recall(project_root: Path, suite: Mapping[str, Any]) -> Needs | None:
    try:
        return Needs.load(_file(project_root, suite))
    except ZeldaError:
        return None


def _file(project_root: Path, suite: Mapping[str, Any]) -> Path:
    decisive = [suite.get(key) or None for key in ("repo", "ref", "solution", "hiddenTests")]
    name = hashlib.sha256(json.dumps(decisive).encode()).hexdigest()[:20]
    return project_root / ".zelda/needs" / f"{name}.json"
