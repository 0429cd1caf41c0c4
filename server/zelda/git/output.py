"""Parses what git prints, and turns its failures into errors."""

import os
from dataclasses import dataclass

from zelda.errors import Code, ZeldaError
from zelda.process import Completed

SYMLINK = "120000"
LIST_IGNORED = ("ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")
DIFF = ("-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M")
# Every option that a user's configuration could change about the output is spelt out.
GREP = ("grep", "-h", "-I", "-F", "-i", "--no-color", "--no-line-number", "--no-column", "-f", "-")


@dataclass(frozen=True)
class Entry:
    """Describes a file in a git tree by its mode and the id of its content."""

    mode: str
    blob: str

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


def checked(done: Completed, name: str) -> bytes:
    """Returns the output of the git command `name`, or raises an error if it failed."""
    if done.ok:
        return done.stdout
    if not done.started and "'git'" in done.stderr:
        raise ZeldaError(
            Code.GIT_NOT_FOUND,
            "git was not found on PATH",
            "Install git (https://git-scm.com/downloads). Zelda takes its snapshots with it, "
            "even of a project that is not a repository.",
        )
    raise ZeldaError(
        Code.GIT_FAILED,
        f"git {name} failed: {done.stderr.strip() or 'it took too long'}",
        "Fix what git reports, check the free disk space, and try again.",
    )


def matches(done: Completed) -> bytes:
    """Returns the output of `git grep`, for which finding nothing counts as a failure."""
    return b"" if done.exit_code == 1 else checked(done, "grep")


def read_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def read_entries(listing: bytes) -> dict[str, Entry]:
    found = {}
    for line in read_paths(listing):
        facts, path = line.split("\t", 1)
        mode, _, blob = facts.split()
        found[path] = Entry(mode, blob)
    return found


def read_line(output: bytes) -> str:
    return output.decode().strip()
