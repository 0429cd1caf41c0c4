"""A file under edit: what kind it is, what it says, and the project around it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from zelda.config.discovery import PROJECT_FILES, RUN_FILE, find_project_file, suite_name
from zelda.config.document import Document
from zelda.config.kinds import PROJECT, RUN, SUITE, Kind
from zelda.config.loading import load_document
from zelda.config.models import ProjectConfig
from zelda.config.project import Project
from zelda.errors import Code

# An editor passes its own, which prefers unsaved text to the disk.
Read = Callable[[Path, Code], Document]


@dataclass(frozen=True)
class Source:
    path: Path
    kind: Kind
    project: Project


def identify(path: Path, read: Read = load_document) -> Source | None:
    """None for a file that is not Zelda's, such as a workflow named test-ci.yaml."""
    if path.name in PROJECT_FILES:
        return Source(path, PROJECT, project_so_far(path, read))
    is_run = path.name == RUN_FILE
    if not is_run and not suite_name(path):
        return None
    file = find_project_file(path.parent)
    # A nearer project does not hide one above whose testDir or resultsDir lies inside it.
    while file:
        project = project_so_far(file, read)
        if is_run and _same_folder(path.parent.parent, project.results_dir):
            return Source(path, RUN, project)
        if not is_run and _same_folder(path.parent, project.test_dir):
            return Source(path, SUITE, project)
        above = project.root.parent
        file = find_project_file(above) if above != project.root else None
    return None


def project_so_far(file: Path, read: Read = load_document) -> Project:
    """The project with its faulty keys left out, so that one mistake does not disown its suites."""
    values = read(file, PROJECT.parse_code).root.value
    values = values if isinstance(values, dict) else {}
    try:
        return Project(file, ProjectConfig.model_validate(values, by_name=False))
    except ValidationError as refused:
        for error in refused.errors():
            values = _without(values, error["loc"])
        return Project(file, ProjectConfig.model_validate(values, by_name=False))


def _without(values: dict[str, Any], path: tuple[str | int, ...]) -> dict[str, Any]:
    name = str(path[0])
    if len(path) > 1 and isinstance(values.get(name), dict):
        return values | {name: _without(values[name], path[1:])}
    return {key: value for key, value in values.items() if key != name}


def _same_folder(one: Path, other: Path) -> bool:
    try:
        return one == other or one.samefile(other)
    except (OSError, ValueError):
        return False
