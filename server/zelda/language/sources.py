"""Identifies a file that is being edited: what kind it is, and which project it belongs to."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from zelda.config.discovery import (
    PROJECT_FILES,
    RUN_FILE,
    SUITE_SUFFIXES,
    competing_files,
    files_in,
    find_project_file,
    is_file,
    suite_name,
)
from zelda.config.kinds import PROJECT, RUN, SUITE, FileKind
from zelda.config.loading import load_document
from zelda.config.models import ProjectConfig
from zelda.config.project import Project
from zelda.errors import Code
from zelda.yamldoc.document import Document
from zelda.yamldoc.reader import MAX_BYTES

# An editor passes its own reader, which prefers unsaved text to the disk.
DocumentReader = Callable[[Path, Code], Document]


@dataclass(frozen=True)
class Source:
    """Names one of Zelda's files, with its kind and its project."""

    path: Path
    kind: FileKind
    project: Project


def identify(path: Path, read: DocumentReader = load_document) -> Source | None:
    """Identifies a file. Returns None if it is not Zelda's, like a workflow named test-ci.yaml."""
    if path.name in PROJECT_FILES:
        return Source(path, PROJECT, load_project_leniently(path, read))
    if path.suffix.lower() not in SUITE_SUFFIXES:
        return None
    file = find_project_file(path.parent)
    # A nearer project does not hide one above whose testDir or resultsDir lies inside it.
    while file:
        project = load_project_leniently(file, read)
        if path.name == RUN_FILE and _same_folder(path.parent.parent, project.results_dir):
            return Source(path, RUN, project)
        if _same_folder(path.parent, project.test_dir) and (
            suite_name(path) or _misnamed(path, _is_for_suites(project), read)
        ):
            return Source(path, SUITE, project)
        above = project.root.parent
        file = find_project_file(above) if above != project.root else None
    return None


def sources_of(project_file: Path, read: DocumentReader = load_document) -> list[Source]:
    """Lists the files that get findings: project files, suites, and runs that people wrote."""
    files = competing_files(project_file) or [project_file]
    sources = [Source(file, PROJECT, load_project_leniently(file, read)) for file in files]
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


def load_project_leniently(file: Path, read: DocumentReader = load_document) -> Project:
    """Loads a project without its faulty keys, so that one mistake does not hide its suites."""
    values = read(file, PROJECT.parse_code).root.value
    values = values if isinstance(values, dict) else {}
    while True:
        try:
            return Project(file, ProjectConfig.model_validate(values, by_name=False))
        except ValidationError as refused:
            path = refused.errors()[0]["loc"]
            values = _without(values, path) if path and path[0] in values else {}


def _without(values: dict[str, Any], path: tuple[str | int, ...]) -> dict[str, Any]:
    name = str(path[0])
    # The path may go on with a key that is missing, or with the name of one type of a union.
    if len(path) > 1 and isinstance(values.get(name), dict) and path[1] in values[name]:
        return values | {name: _without(values[name], path[1:])}
    return {key: value for key, value in values.items() if key != name}


def _same_folder(one: Path, other: Path) -> bool:
    try:
        return one == other or one.samefile(other)
    except (OSError, ValueError):
        return False


def _misnamed(file: Path, folder_is_for_suites: bool, read: DocumentReader) -> bool:
    """Tells whether a file in testDir that is not named like a suite was probably meant as one."""
    is_yaml = file.suffix.lower() in SUITE_SUFFIXES and not file.name.startswith(".")
    if not is_yaml or file.name in PROJECT_FILES:
        return False
    return folder_is_for_suites or (is_file(file) and reads_as_suite(read(file, SUITE.parse_code)))


def _is_for_suites(project: Project) -> bool:
    """Tells whether testDir is only for suites.

    It is not if it holds the project itself, or files that are neither YAML nor notes.
    """
    return not project.root.is_relative_to(project.test_dir) and all(
        file.suffix.lower() in (*SUITE_SUFFIXES, ".md", "") for file in files_in(project.test_dir)
    )


def text_of(file: Path) -> str:
    """Reads a file's text up to the size limit, or returns an empty string if it cannot."""
    if not is_file(file):
        return ""
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(MAX_BYTES)
    except OSError:
        return ""


def names_in(folder: Path) -> list[str]:
    """Lists a folder's names in order.

    It leaves out names that hold control codes or are not Unicode, because they cannot be written
    in a YAML file.
    """
    try:
        return sorted(filter(str.isprintable, os.listdir(folder)))  # noqa: PTH208
    except (OSError, ValueError):
        return []
