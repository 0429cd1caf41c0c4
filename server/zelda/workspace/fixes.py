"""A commit read as a task: what it asks for, its tests and its code."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from zelda.config.discovery import suite_name
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.git import Checkout, Commit
from zelda.process import Executor
from zelda.setup.files import is_within

_TEST = re.compile(
    r"(?:^|/)(?:tests?|specs?|testdata|__(?:tests|snapshots|mocks|fixtures)__)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py|tests?\.(?:py|[cm]?[jt]s))\Z"
    r"|[._](?:test|test-d|tst|spec)\.\w+\Z"
)
# These also stand in the middle of a message, where commits were squashed.
_SIGNATURE = re.compile(r"(?i)\s*(?:[\w-]+-by:\s|change-id:\s|\(cherry picked from |-{5,}$)")
_TRAILER = re.compile(
    r"(?i)(?:\w+(?:-\w+)+|cc|link|bug|issue|refs?|fix(?:es)?|closes|resolves):\s+\S.*"
    r"|(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?)\s+(?:#\d+|https?://\S+)\.?"
)
_MERGE = re.compile(r"Merge (?:pull request|(?:remote-tracking )?branch) [^\n]*\n\s*")


@dataclass(frozen=True)
class Fix:
    commit: Commit
    tests: list[str]
    """Relative to the project, without those that the commit deleted."""
    foreign_tests: list[str]
    """Of other projects in the repository."""
    code: list[str]
    """Every other path, relative to the repository."""

    @property
    def task(self) -> str:
        return without_trailers(self.commit.message)

    @property
    def subject(self) -> str:
        return " ".join(self.task.partition("\n\n")[0].split())


async def repository(project: Project, execute: Executor) -> tuple[Checkout, str]:
    """With the project's folder in it."""
    root = project.root.resolve()
    checkout = await Checkout.around(root, execute)
    if checkout is None:
        raise ZeldaError(
            Code.REF_NOT_FOUND,
            "The project is not in a git repository, so it has no commits",
            "`zelda new NAME` writes a blank suite.",
        )
    return checkout, "/".join(root.relative_to(checkout.root.resolve()).parts)


def read_fix(commit: Commit, folder: str) -> Fix:
    fix = Fix(commit, [], [], [])
    for path, entry in commit.files.items():
        ours = is_within(path, folder)
        relative = path.removeprefix(f"{folder}/") if ours else path
        if not _TEST.search(relative):
            fix.code.append(path)
        elif entry and not entry.is_submodule and not suite_name(Path(posixpath.basename(path))):
            (fix.tests if ours else fix.foreign_tests).append(relative)
    return fix


def without_trailers(message: str) -> str:
    subject, *body = (line.rstrip() for line in message.strip().split("\n"))
    text = "\n".join([subject, *(line for line in body if not _SIGNATURE.match(line))])
    paragraphs = re.split(r"\n{2,}", text.strip())
    while len(paragraphs) > 1 and _are_trailers(paragraphs[-1]):
        paragraphs.pop()
    text = "\n\n".join(paragraphs)
    return text[merge.end() :] if (merge := _MERGE.match(text)) else text


def _are_trailers(paragraph: str) -> bool:
    """A trailer goes on in indented lines."""
    return all(map(_TRAILER.fullmatch, re.sub(r"\n[ \t]+", " ", paragraph).split("\n")))
