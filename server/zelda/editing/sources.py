"""A file under edit: what kind it is, what it says, and the project around it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from zelda.config.discovery import (
    PROJECT_FILES,
    RUN_FILE,
    SUITE_SUFFIXES,
    files_in,
    find_project_file,
    is_file,
    rivals,
    suite_name,
)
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
    if path.suffix.lower() not in SUITE_SUFFIXES:
        return None
    file = find_project_file(path.parent)
    # A nearer project does not hide one above whose testDir or resultsDir lies inside it.
    while file:
        project = project_so_far(file, read)
        if path.name == RUN_FILE and _same_folder(path.parent.parent, project.results_dir):
            return Source(path, RUN, project)
        if _same_folder(path.parent, project.test_dir) and (
            suite_name(path) or _misnamed(path, _is_for_suites(project), read)
        ):
            return Source(path, SUITE, project)
        above = project.root.parent
        file = find_project_file(above) if above != project.root else None
    return None


def sources_of(project_file: Path, read: Read = load_document) -> list[Source]:
    """Every file of a project that gets findings: project files, suites, and people's runs."""
    files = rivals(project_file) or [project_file]
    sources = [Source(file, PROJECT, project_so_far(file, read)) for file in files]
    project = sources[0].project
    for_suites = _is_for_suites(project)
    sources += [
        Source(file, SUITE, project)
        for file in files_in(project.test_dir)
        if (suite_name(file) or _misnamed(file, for_suites, read)) and is_file(file)
    ]
    # Zelda writes plan.json beside each run.yaml of its own.
    return sources + [
        Source(folder / RUN_FILE, RUN, project)
        for folder in files_in(project.results_dir)
        if is_file(folder / RUN_FILE) and not is_file(folder / "plan.json")
    ]


def reads_as_suite(document: Document) -> bool:
    return bool(document.get("prompt") or document.get("acceptanceCriteria"))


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


def _misnamed(file: Path, folder_is_for_suites: bool, read: Read) -> bool:
    """Whether a file in testDir that is not named like a suite was probably meant as one."""
    is_yaml = file.suffix.lower() in SUITE_SUFFIXES and not file.name.startswith(".")
    if not is_yaml or file.name in PROJECT_FILES:
        return False
    return folder_is_for_suites or (is_file(file) and reads_as_suite(read(file, SUITE.parse_code)))


def _is_for_suites(project: Project) -> bool:
    """False where testDir holds the project itself, or files that are neither YAML nor notes."""
    return not project.root.is_relative_to(project.test_dir) and all(
        file.suffix.lower() in (*SUITE_SUFFIXES, ".md", "") for file in files_in(project.test_dir)
    )
