"""Finds the problems in a project's files and in its set-up, without running anything."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from zelda.config.discovery import (
    PROJECT_FILES,
    RUN_FILE,
    SUITE_SUFFIXES,
    absolute,
    competing_files,
    find_project_file,
    is_folder,
    suite_name,
)
from zelda.config.kinds import PROJECT, RUN, SUITE
from zelda.config.project import Project, require_project_file
from zelda.config.resolution import file_of
from zelda.errors import Code, ZeldaError
from zelda.language.findings.collect import FileFinding, findings_on_disk
from zelda.language.setup_files import collect
from zelda.language.setup_files.file import SetUpFile, place_of
from zelda.language.setup_files.repository import Repository
from zelda.language.sources import Source, identify, load_project_leniently, sources_of


def check(files: Sequence[Path], cwd: Path) -> list[FileFinding]:
    """Returns the findings in `files`, or in `cwd` if none is given.

    A folder stands for its whole project and its set-up. A set-up needs no project file.
    """
    repository_at = cache(Repository)
    sources: list[Source] = []
    setup: dict[Path, SetUpFile] = {}
    for path in (absolute(cwd / file) for file in files or [cwd]):
        project_file = find_project_file(path) if is_folder(path) else None
        found = _setup_files(project_file.parent if project_file else path, repository_at)
        setup |= {file.repository.root / file.path: file for file in found}
        if project_file or not found:
            sources += _sources(path)
    return _findings(sources) + [
        finding for file in setup.values() for finding in collect.findings_on_disk(file)
    ]


def _setup_files(path: Path, repository_at: Callable[[Path], Repository]) -> list[SetUpFile]:
    if not path.exists() or path.suffix in SUITE_SUFFIXES or not (place := place_of(path)):
        return []
    repository, name = repository_at(place[0]), place[1]
    if is_folder(path):
        return list(collect.files_of(repository, "" if name == "." else name))
    text = path.read_bytes().decode("utf-8-sig", errors="replace")
    return list(filter(None, [collect.open_file(repository, name, text)]))


def findings_for(project: Project, suite_names: Iterable[str]) -> list[FileFinding]:
    """Returns the findings in the project file, the named suites and the agent's settings."""
    known = project.suite_files()
    names = dict.fromkeys(name if name in known else file_of(name) for name in suite_names)
    suites = [file for name in names if name in known for file in competing_files(known[name])]
    return _findings(_with_suites(project, suites)) + collect.dropped_config(project.root)


def _findings(sources: Iterable[Source]) -> list[FileFinding]:
    distinct = {source.path: source for source in sources}
    return [finding for source in distinct.values() for finding in findings_on_disk(source)]


def _sources(path: Path) -> Iterator[Source]:
    if is_folder(path):
        yield from sources_of(require_project_file(path))
    elif not path.exists():
        remedy = "Check the path. Without one, `zelda check` checks the whole project."
        raise ZeldaError(Code.FILE_ACCESS_FAILED, f"No such file: {path}", remedy)
    else:
        yield identify(path) or _by_name_alone(path)


def _with_suites(project: Project, suites: Iterable[Path]) -> Iterator[Source]:
    for file in competing_files(project.file):
        yield Source(
            file, PROJECT, project if file == project.file else load_project_leniently(file)
        )
    for file in suites:
        yield Source(file, SUITE, project)


def _by_name_alone(path: Path) -> Source:
    """Tells a file's kind by name, so that one outside testDir and resultsDir is checked too."""
    if path.name != RUN_FILE and not suite_name(path):
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            f"Not one of Zelda's files: {path}",
            f"Name a {PROJECT_FILES[0]}, a test-<name>.yaml, a {RUN_FILE}, or a file of the "
            "set-up, such as the agent's instructions.",
        )
    kind = RUN if path.name == RUN_FILE else SUITE
    return Source(path, kind, load_project_leniently(require_project_file(path)))
