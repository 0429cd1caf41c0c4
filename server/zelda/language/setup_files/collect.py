"""Collects every finding in a set-up file. `zelda check` and the editor both ask here."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from zelda.agents.registry import CONFIG_CHECKS
from zelda.config.discovery import repository_folders, repository_root
from zelda.language.agent import agent_with
from zelda.language.findings.collect import FileFinding, placed, within_limit
from zelda.language.setup_files.file import SetUpFile
from zelda.language.setup_files.not_loaded import not_loaded
from zelda.language.setup_files.on_disk import layouts_at, read_setup
from zelda.language.setup_files.one_agent import reaches_one_agent
from zelda.language.setup_files.repository import Repository
from zelda.language.setup_files.silencing import unsilenced
from zelda.language.setup_files.stale_paths import stale_paths
from zelda.language.setup_files.stale_scripts import stale_scripts
from zelda.language.sources import text_of
from zelda.setup.files import Scope, SetUp
from zelda.yamldoc.finding import Finding

# A set-up in such a folder is written for some other repository.
_SPECIMEN = re.compile(
    r"(?i)(?:^|/)_*(?:(?:[\w-]+[-_])?(?:fixture|template|example|sample)s?|test-?data|"
    r"assets|vendor|third[-_]party|node_modules)_*(?:/|$)"
)


def open_file(repository: Repository, path: str, text: str) -> SetUpFile | None:
    """Returns None for a file that is no part of the set-up."""
    folder = posixpath.dirname(path)
    layouts = layouts_at(repository, folder)
    setups = [read_setup(repository, folder, {path: text}, layout) for layout in layouts]
    return _as_best_read(repository, setups, path, text)


def _as_best_read(
    repository: Repository, setups: list[SetUp], path: str, text: str
) -> SetUpFile | None:
    """Checks a file as the first agent reads it that loads it, or else looks in its place."""
    each = (SetUpFile(repository, setup, path, text, setups) for setup in setups)
    files = [file for file in each if file.is_setup]
    return min(files, key=lambda file: (not file.is_loaded, not file.is_prose), default=None)


def findings_in(file: SetUpFile) -> list[Finding]:
    found = [*not_loaded(file), *reaches_one_agent(file)]
    if file.names:
        found += _config_findings(file.repository, file.names[0], file.text)
    if file.is_prose:
        found += chain(stale_paths(file), stale_scripts(file))
    kept = unsilenced(sorted(found, key=lambda finding: finding.span), file.text)
    return within_limit(kept, file.text)


def _config_findings(repository: Repository, path: str, text: str) -> Iterator[Finding]:
    for check in CONFIG_CHECKS:
        yield from check(path, text, repository.root, repository.is_ignored)


def findings_on_disk(file: SetUpFile) -> list[FileFinding]:
    return placed(file.repository.root / file.path, file.text, findings_in(file))


def dropped_config(project: Path) -> list[FileFinding]:
    """Returns what the agent drops from a project's settings and servers. It starts no program."""
    root = repository_root(project)
    repository = Repository(root, use_git=False)
    paths, found = [], []
    for layout in layouts_at(repository, project.relative_to(root).as_posix()):
        paths.append(project / agent_with(layout).settings_file)
        paths += [folder / layout.servers_file for folder in repository_folders(project)]
    for path in dict.fromkeys(paths):
        name, text = path.relative_to(root).as_posix(), text_of(path)
        findings = _config_findings(repository, name, text)
        found += placed(path, text, unsilenced(findings, text))
    return found


def files_of(repository: Repository, folder: str) -> Iterator[SetUpFile]:
    """Yields the set-up files in, below and above a folder."""
    setups = [read_setup(repository, folder, {}, one) for one in layouts_at(repository, folder)]
    texts = {path: setup.text(path) for setup in setups for path in setup.files}
    for path in sorted(texts):
        file = _as_best_read(repository, setups, path, texts[path])
        if file and _belongs(file, file.setup, Scope(file.layout, folder)):
            yield file


def _belongs(file: SetUpFile, setup: SetUp, scope: Scope) -> bool:
    if _SPECIMEN.search(file.home.removeprefix(scope.folder)):
        return False
    return file.path in setup.imported or any(map(scope.holds, setup.aliases(file.path)))
