"""Reads a commit as a task: what it asks for, which tests it has, and which code it changes."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from zelda.config.discovery import suite_name
from zelda.config.paths_of_tests import belongs_with_tests
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.git import Checkout, Commit
from zelda.process import Executor
from zelda.setup.files import is_within

# Where commits were squashed, these lines also appear in the middle of a message.
_SIGNATURE = re.compile(r"(?i)\s*(?:[\w-]+-by:\s|change-id:\s|\(cherry picked from |-{5,}$)")
_TRAILER = re.compile(
    r"(?i)(?:\w+(?:-\w+)+|cc|link|bug|issue|refs?|fix(?:es)?|closes|resolves):\s+\S.*"
    r"|(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?)\s+(?:#\d+|https?://\S+)\.?"
)
_MERGE = re.compile(r"Merge (?:pull request|(?:remote-tracking )?branch) [^\n]*\n\s*")


@dataclass(frozen=True)
class FixCommit:
    commit: Commit
    tests: list[str]
    """These paths are relative to the project. Tests that the commit deleted are left out."""
    foreign_tests: list[str]
    """These tests belong to other projects in the repository."""
    code: list[str]
    """These are the paths that are not tests, relative to the repository."""

    @property
    def task(self) -> str:
        return without_trailers(self.commit.message)

    @property
    def subject(self) -> str:
        return " ".join(self.task.partition("\n\n")[0].split())


async def open_repository(project: Project, execute: Executor) -> tuple[Checkout, str]:
    """Returns the project's repository, and the path of the project's folder within it."""
    root = project.root.resolve()
    checkout = await Checkout.around(root, execute)
    if checkout is None:
        raise ZeldaError(
            Code.REF_NOT_FOUND,
            "The project is not in a git repository, so it has no commits",
            "`zelda new NAME` writes a blank suite.",
        )
    return checkout, "/".join(root.relative_to(checkout.root.resolve()).parts)


def read_fix(commit: Commit, folder: str) -> FixCommit:
    fix = FixCommit(commit, [], [], [])
    for path, entry in commit.files.items():
        ours = is_within(path, folder)
        relative = path.removeprefix(f"{folder}/") if ours else path
        if not belongs_with_tests(relative):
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
    """Tells whether a paragraph holds only trailers. A trailer may continue in indented lines."""
    return all(map(_TRAILER.fullmatch, re.sub(r"\n[ \t]+", " ", paragraph).split("\n")))
