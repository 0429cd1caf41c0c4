"""Reads a user's checkout without changing it, and makes the clones that suites ask for."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from zelda.git.output import (
    DIFF,
    GREP,
    LIST_IGNORED,
    Entry,
    checked,
    matches,
    read_entries,
    read_line,
    read_paths,
)
from zelda.process import Command, Completed, Executor

_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
)
# Nobody is there to type a password, and an editor's own prompt would hold up the run.
_NO_PROMPT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_LONGEST_SECONDS = 1800
# Every option that the user's configuration could change about the output is spelt out.
_LOG = (
    *("log", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-relative", "--no-color"),
    *("--no-show-signature", "--encoding=UTF-8", "--format=%H%x00%P%x00%as%x00%B"),
)


def without_repository(env: Mapping[str, str]) -> dict[str, str]:
    """Drops the variables that a git hook exports.

    They would point every git command at the user's repository.
    """
    return {name: value for name, value in env.items() if name not in _REPOSITORY_VARIABLES}


@dataclass(frozen=True)
class Head:
    commit: str | None
    branch: str | None
    dirty: bool


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str | None
    """For a merge, this is the first parent."""
    date: str
    message: str
    files: Mapping[str, Entry | None]
    """These are the files that differ from the parent's. A deleted file maps to None."""


async def git_version(execute: Executor) -> str:
    command = Command(["git", "--version"])
    return checked(await execute(command), "--version").decode().split()[2]


@dataclass(frozen=True)
class Checkout:
    """Runs git in a user's repository, with the user's own git configuration."""

    root: Path
    execute: Executor

    @classmethod
    async def around(cls, folder: Path, execute: Executor) -> "Checkout | None":
        """Returns the repository that a folder belongs to, unless that repository ignores it."""
        here = cls(folder, execute)
        found = await here._try("rev-parse", "--show-toplevel")
        if "not a git repository" in found.stderr:
            return None
        root = Path(os.fsdecode(checked(found, "rev-parse").removesuffix(b"\n")))
        if root != folder and (await here._try("check-ignore", "-q", ".")).ok:
            return None
        return cls(root, execute)

    async def files(self) -> list[str]:
        """Lists tracked and untracked paths, but no ignored ones.

        A nested repository counts as one path.
        """
        return read_paths(await self._run("ls-files", "-z", "-c", "-o", "--exclude-standard"))

    async def ignored(self) -> list[str]:
        """Lists the ignored paths. A folder that is ignored as a whole ends in a slash."""
        return read_paths(await self._run(*LIST_IGNORED))

    async def head(self, disregard: Iterable[str] = ()) -> Head:
        excluded = [f":(exclude,literal){path}" for path in disregard]
        status = await self._run("status", "--porcelain=v2", "--branch", "-z", "--", ".", *excluded)
        lines = read_paths(status)
        facts = dict(line[2:].split(" ", 1) for line in lines if line.startswith("# branch."))
        commit, branch = facts["branch.oid"], facts["branch.head"]
        return Head(
            None if commit == "(initial)" else commit,
            None if branch == "(detached)" else branch,
            dirty=any(not line.startswith("# ") for line in lines),
        )

    async def uncommitted(self, pathspecs: Sequence[str]) -> list[str]:
        """Lists the matching paths that differ from HEAD, including new and deleted ones."""
        options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames")
        return [
            line[3:] for line in read_paths(await self._run("status", *options, "--", *pathspecs))
        ]

    async def committed_since(self, commit: str, pathspecs: Sequence[str]) -> list[str]:
        """Lists the matching paths that differ between a commit and HEAD."""
        options = ("-r", "-z", "--name-only", "--no-renames")
        return read_paths(await self._run("diff-tree", *options, commit, "HEAD", "--", *pathspecs))

    async def fork_point(self, branches: Iterable[str]) -> str | None:
        """Returns the last commit that HEAD shares with the first of these branches that exists."""
        for branch in branches:
            if (found := await self._try("merge-base", "HEAD", branch)).ok:
                return read_line(found.stdout)
        return None

    async def is_as_committed(self, path: str, commit: str) -> bool:
        """Tells whether committing this file would store what that commit has.

        The bytes on disk can differ even then, through line endings or a filter.
        """
        stored = await self._try("rev-parse", "--verify", "-q", f"{commit}:{path}")
        now = await self._try("hash-object", "--", path)
        return stored.ok and now.ok and stored.stdout == now.stdout

    async def resolve(self, ref: str) -> str | None:
        found = await self._try(
            "rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}"
        )
        return read_line(found.stdout) if found.ok else None

    async def commit(self, id: str) -> Commit:
        (found,) = await self._log("-1", "-m", "--first-parent", id, "--")
        return found

    async def recent_commits(self, folder: str, most: int) -> list[Commit]:
        """Lists the commits that touch a folder, newest first and without merges.

        It reads no file's content.
        """
        within = [f":(literal){folder}"] if folder else []
        return await self._log(f"-{most}", "--no-merges", "--full-diff", "HEAD", "--", *within)

    async def changed_lines(self, commit: str) -> dict[str, int]:
        """Counts the added plus the removed lines of each path. A binary file counts as 0."""
        listing = await self._run("diff-tree", "-r", "-z", "--numstat", f"{commit}^", commit)
        rows = (line.split("\t", 2) for line in read_paths(listing))
        return {path: sum(int(n) for n in counts if n != "-") for *counts, path in rows}

    async def diff(self, old: str, new: str, context: int = 3) -> bytes:
        return checked(await self._try(*DIFF, f"-U{context}", old, new), "diff-tree")

    async def lines_with(self, tree: str, texts: Collection[str]) -> str:
        """Returns the lines of a commit's text files that have any of the texts, in any case."""
        if not texts:
            return ""
        done = await self._try(*GREP, tree, stdin="\n".join(texts).encode())
        return matches(done).decode(errors="replace")

    async def _log(self, *selection: str) -> list[Commit]:
        return _commits(await self._run(*_LOG, *selection))

    async def export(self, commit: str, folder: Path, index: Path) -> dict[str, Entry]:
        """Writes a commit's files to a folder, and leaves the repository and its index alone."""
        elsewhere = {"GIT_INDEX_FILE": str(index), "GIT_WORK_TREE": str(folder)}
        arguments = (
            "read-tree",
            "--reset",
            "-u",
            "--no-sparse-checkout",
            "--no-recurse-submodules",
        )
        checked(await self._try(*arguments, commit, env=elsewhere), "read-tree")
        return read_entries(await self._run("ls-tree", "-r", "-z", commit))

    async def clone_from(self, source: str) -> None:
        self.root.mkdir(parents=True)
        await self._run("clone", "--quiet", "--no-checkout", "--", source, ".")

    async def switch(self, commit: str) -> None:
        """Checks out a commit by force.

        Use it only on Zelda's own clones, never on a user's checkout.
        """
        await self._run("checkout", "--quiet", "--force", "--detach", commit)
        await self._run("submodule", "--quiet", "update", "--init", "--recursive", "--force")

    async def _run(self, *arguments: str) -> bytes:
        return checked(await self._try(*arguments), arguments[0])

    async def _try(
        self, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes = b""
    ) -> Completed:
        # Without optional locks, `status` leaves the user's index as it is.
        ours = {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **_NO_PROMPT, **(env or {})}
        whole = without_repository(os.environ) | ours
        command = Command(
            ["git", *arguments], cwd=self.root, env=whole, stdin=stdin, timeout=_LONGEST_SECONDS
        )
        return await self.execute(command)


def _commits(log: bytes) -> list[Commit]:
    fields, commits = iter(log.split(b"\0")), []
    files: dict[str, Entry | None] = {}
    for field in filter(None, fields):
        if field.lstrip().startswith(b":"):
            _, mode, _, blob, _ = field.decode().split()
            files[os.fsdecode(next(fields))] = Entry(mode, blob) if int(mode) else None
        else:
            parents, date, message = (next(fields).decode(errors="replace") for _ in range(3))
            files = {}
            commits.append(
                Commit(read_line(field), parents.split(" ")[0] or None, date, message, files)
            )
    return commits
