"""Find the problems in a project's files, without running anything."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from zelda.config.discovery import (
    PROJECT_FILES,
    RUN_FILE,
    absolute,
    is_folder,
    rivals,
    suite_name,
)
from zelda.config.kinds import PROJECT, RUN, SUITE
from zelda.config.project import Project, require_project_file
from zelda.editing.findings import FileFinding, findings_on_disk
from zelda.editing.sources import Source, identify, project_so_far, sources_of
from zelda.errors import Code, ZeldaError


def check(files: Sequence[Path], cwd: Path) -> list[FileFinding]:
    """The findings in `files`. A folder stands for its whole project, as `cwd` does without any."""
    paths = [absolute(cwd / file) for file in files or [cwd]]
    return _findings(source for path in paths for source in _sources(path))


def findings_for(project: Project, suite_names: Iterable[str]) -> list[FileFinding]:
    """The findings in the project file and in those of its suites."""
    known = project.suite_files()
    suites = [file for name in suite_names if name in known for file in rivals(known[name])]
    return _findings(_with_suites(project, suites))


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
    for file in rivals(project.file):
        yield Source(file, PROJECT, project if file == project.file else project_so_far(file))
    for file in suites:
        yield Source(file, SUITE, project)


def _by_name_alone(path: Path) -> Source:
    """A file that was asked for is checked even outside testDir and resultsDir."""
    if path.name != RUN_FILE and not suite_name(path):
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            f"Not one of Zelda's files: {path}",
            f"Name a {PROJECT_FILES[0]}, a test-<name>.yaml or a {RUN_FILE}.",
        )
    kind = RUN if path.name == RUN_FILE else SUITE
    return Source(path, kind, project_so_far(require_project_file(path)))
