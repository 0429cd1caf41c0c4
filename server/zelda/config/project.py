"""Loads a project and its suites from disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zelda.config.discovery import (
    PROJECT_FILES,
    SUITE_SUFFIXES,
    absolute,
    find_project_file,
    is_file,
    is_folder,
    locate,
    suite_candidates,
)
from zelda.config.loading import load_model
from zelda.config.models import ProjectConfig, Suite
from zelda.config.nearest import nearest
from zelda.config.resolution import ResolvedSuite, file_of, resolve_all
from zelda.errors import Code, ZeldaError

# A clone brings nothing in .git, so no repository can pass for the demo.
DEMO_MARK = ".git/zelda-demo"


@dataclass(frozen=True)
class Project:
    file: Path
    config: ProjectConfig

    @property
    def root(self) -> Path:
        return self.file.parent

    @property
    def test_dir(self) -> Path:
        return self.path(self.config.test_dir)

    @property
    def results_dir(self) -> Path:
        return self.path(self.config.results_dir)

    @property
    def state_dir(self) -> Path:
        return self.root / ".zelda"

    @property
    def is_demo(self) -> bool:
        """Tells whether Zelda made this project as its demo."""
        return is_file(self.root / DEMO_MARK)

    def path(self, text: str) -> Path:
        """Finds a path that is written in the project file or in a suite."""
        return locate(self.root, text)

    def suite_files(self) -> dict[str, Path]:
        """Maps each suite's name to its file, in order. It is empty if `testDir` is missing."""
        files: dict[str, Path] = {}
        for file in suite_candidates(self.test_dir) if is_folder(self.test_dir) else ():
            files.setdefault(_name_of(file), file)
        return files


def require_project_file(start: Path) -> Path:
    file = find_project_file(start)
    if file is None:
        raise ZeldaError(
            Code.CONFIG_NOT_FOUND,
            f"No {PROJECT_FILES[0]} in {absolute(start)} or above it",
            "Run `zelda init` in your project's folder, or change to a folder that has one.",
        )
    return file


def load_project(start: Path) -> Project:
    """Loads the project that holds `start`, which is a file or a folder."""
    file = require_project_file(start)
    return Project(file, load_model(file, ProjectConfig, Code.CONFIG_VALIDATION_FAILED))


def load_suites(
    project: Project, names: Sequence[str] = (), cwd: Path | None = None
) -> list[ResolvedSuite]:
    """Loads the named suites, or all of them if there are no names.

    A name may be `foo`, `test-foo` or a path from `cwd`. A file with `triggers` gives a suite for
    each prompt, and `foo.should-2` names one of those.
    """
    known = project.suite_files()
    probes = [name for name in names if name not in known and file_of(name) in known]
    whole = [name for name in names if name not in probes]
    files = select_suites(project, whole, cwd) if whole or not names else {}
    suites = {one.name: one for name, file in files.items() for one in _load(project, name, file)}
    for name in probes:
        made = {one.name: one for one in _load(project, file_of(name), known[file_of(name)])}
        if name not in made:
            remedy = f"Name {file_of(name)} for all that its file holds."
            raise ZeldaError(Code.SUITE_NOT_FOUND, f"No suite named '{name}'", remedy)
        suites[name] = made[name]
    return list(suites.values())


def _load(project: Project, name: str, file: Path) -> list[ResolvedSuite]:
    return resolve_all(project.config, load_model(file, Suite, Code.SUITE_VALIDATION_FAILED), name)


def select_suites(
    project: Project, names: Sequence[str] = (), cwd: Path | None = None
) -> dict[str, Path]:
    known = project.suite_files()
    if not names:
        _require_test_dir(project)
        return known
    files = [_find_suite(project, known, name, cwd or Path.cwd()) for name in names]
    return {_name_of(file): file for file in files}


def _find_suite(project: Project, known: dict[str, Path], name: str, cwd: Path) -> Path:
    for spelling in (name, name.removeprefix("test-")):
        if spelling in known:
            return known[spelling]
    if name.endswith(SUITE_SUFFIXES):
        for file in (locate(cwd, name), project.test_dir / name):
            if is_file(file):
                return file
    _require_test_dir(project)
    if meant := nearest(_name_of(Path(name)), known):
        remedy = f"Did you mean '{meant}'?"
    elif known:
        more = ", …" if len(known) > 20 else ""
        remedy = f"The suites are: {', '.join(list(known)[:20])}{more}."
    else:
        remedy = f"There are no suites yet. Write one as {project.test_dir / 'test-<name>.yaml'}."
    raise ZeldaError(Code.SUITE_NOT_FOUND, f"No suite named '{name}' in {project.test_dir}", remedy)


def _require_test_dir(project: Project) -> None:
    if not is_folder(project.test_dir):
        raise ZeldaError(
            Code.TEST_DIR_NOT_FOUND,
            f"The folder for suites does not exist: {project.test_dir}",
            f"Create it with a test-<name>.yaml inside, or set testDir in {project.file.name}.",
        )


def _name_of(file: Path) -> str:
    return file.stem.removeprefix("test-")
