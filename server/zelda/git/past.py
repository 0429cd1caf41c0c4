"""Asks git what a checkout holds and what it once held, without running anything of the checkout's.

An editor asks this whenever a file is opened. So no command here compares the working tree, which
would run its filters, and none may fetch. Each call blocks, and must be made
outside an event loop. Where git cannot answer, the answer is empty.
"""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zelda.git.checkout import without_repository
from zelda.git.output import read_paths
from zelda.process import Command, Completed, execute

_COMMITS = 3000
_LONGEST_SECONDS = 30
_INERT = ("-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-relative")
_LOG = ("log", "--no-show-signature", "--no-follow", *_DIFF)
STAGED = "staged"


@dataclass(frozen=True)
class Past:
    root: Path
    may_run: bool = True
    """In a workspace that is not trusted, git does not start at all."""

    def files(self) -> list[str] | None:
        """Lists the paths that are tracked or not ignored. It is None outside a repository."""
        done = self._git("ls-files", "-z", "-c", "-o", "--exclude-standard")
        return read_paths(done.stdout) if done.ok else None

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """Returns those that an ignore rule matches, whether or not they exist."""
        listed = b"".join(os.fsencode(f"./{path}") + b"\0" for path in paths)
        done = self._git("check-ignore", "-z", "--stdin", "--no-index", stdin=listed)
        if done.exit_code == 128 and len(paths) > 1 and "symbolic link" in done.stderr:
            return {found for path in paths for found in self.ignored([path])}
        return {path.removeprefix("./") for path in read_paths(done.stdout)}

    def removals(self) -> dict[str, str]:
        """Maps each path that was deleted or moved lately to the last commit that did so."""
        deleted = ("-z", "--name-only", "--no-renames", "--diff-filter=D")
        found = dict.fromkeys(
            read_paths(self._git("diff", "--cached", *_DIFF, *deleted).stdout), STAGED
        )
        recent = self._git("rev-list", "--no-merges", f"-{_COMMITS}", "HEAD", "--").stdout
        fields = read_paths(
            self._git(
                "diff-tree", "--stdin", "-r", "-z", "--no-renames", "--diff-filter=D", stdin=recent
            ).stdout
        )
        commit, remaining = "", iter(fields)
        for field in remaining:
            if field.startswith(":"):
                found.setdefault(next(remaining, ""), commit)
            else:
                commit = field
        return found

    def renames(self, commit: str) -> dict[str, str]:
        """Maps old paths to new ones, for a commit or for what is `STAGED`."""
        source = (
            ("diff", "--cached") if commit == STAGED else ("diff-tree", "-r", f"{commit}^", commit)
        )
        options = ("-z", "--name-status", "-M", "--diff-filter=R")
        fields = read_paths(self._git(*source, *_DIFF, *options).stdout)
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def earlier_lines(self, globs: Sequence[str]) -> str:
        """Returns the lines that the matching files have had in their latest commits."""
        pathspecs = [f":(glob){glob}" for glob in globs]
        options = ("-150", "--format=", "-p", "-U0", "--no-renames")
        patch = self._git(*_LOG, *options, "HEAD", "--", *pathspecs).text
        return "\n".join(line[1:] for line in patch.splitlines() if line.startswith(("-", "+")))

    def _git(self, *arguments: str, stdin: bytes = b"") -> Completed:
        if not self.may_run:
            return Completed(None)
        ours = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
        # With -C, Windows does not look for git itself in the repository.
        argv = ["git", "-C", str(self.root), *_INERT, *arguments]
        env = without_repository(os.environ) | ours
        return asyncio.run(execute(Command(argv, env=env, stdin=stdin, timeout=_LONGEST_SECONDS)))
