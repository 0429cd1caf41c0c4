"""Asks git when things came to be, so that past sessions can be set beside commits."""

import os
from datetime import UTC, datetime
from pathlib import Path

from zelda.git.past import Past

_LOG = ("log", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-patch", "--follow")


class Timeline(Past):
    def commit_at(self, ref: str, time: str | None = None) -> str | None:
        """Returns the commit of a ref, or the one that it had come to by some time."""
        until = [f"--before={time}"] if time else []
        options = ("-1", "--first-parent", *until, "--end-of-options")
        return self._git("rev-list", *options, ref, "--").text.strip() or None

    def first_commit(self, file: str, words: str = "") -> tuple[str, str] | None:
        """Returns the commit that first had a file, or these words in it, and its time in UTC."""
        options = ("--format=%H %ct", *([f"-S{words}"] if words else []))
        found = self._git(*_LOG, *options, "HEAD", "--", f":(literal){file}").text.split()
        if not found:
            return None
        return found[-2], f"{datetime.fromtimestamp(int(found[-1]), UTC):%Y-%m-%dT%H:%M:%S}.000Z"

    def worktrees(self) -> list[Path]:
        lines = os.fsdecode(self._git("worktree", "list", "--porcelain").stdout).split("\n")
        return [Path(line.partition(" ")[2]) for line in lines if line.startswith("worktree ")]
