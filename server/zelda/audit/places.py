"""Works out where the project lay for a session, which may have run in a worktree or elsewhere."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from zelda.agents.logs import PastSession
from zelda.grading.expectations.conduct import Conduct
from zelda.records.actions import Action

# Worktrees are often made in such a folder, and removed before their logs are.
_WORKTREE = re.compile(r".*/\.(?:\w+/)?worktrees/[^/]+")
_MOST_PATHS = 20


@dataclass(frozen=True)
class Places:
    root: Path
    checkouts: Sequence[Path]
    """These are the project's folder, and the same folder in each other worktree."""
    within: str = ""
    """This leads from the repository's root to the project."""

    def holds(self, folder: str) -> bool:
        return any(Path(folder).is_relative_to(checkout) for checkout in self.checkouts)

    def conduct_of(self, session: PastSession) -> Conduct:
        """Returns what a session did, as if it had all happened in one checkout."""
        actions = [_with_slashes(action) for action in session.actions]
        folder = _slashes(session.folder)
        root = self._root_of(folder, actions)
        others = {checkout.as_posix() for checkout in self.checkouts}
        others.update(self._further_checkouts(root, actions))
        if others <= {root}:
            return Conduct(actions, root)
        longest_first = sorted(others | {root}, key=len, reverse=True)
        checkout = re.compile(f"^(?:{'|'.join(map(re.escape, longest_first))})(?=/|$)")
        return Conduct([_moved(action, checkout, root) for action in actions], root)

    def _further_checkouts(self, root: str, actions: Sequence[Action]) -> Iterator[str]:
        """Yields the worktrees that a session entered, and the clones in which it was resumed."""
        folders = {action.folder for action in actions if action.folder}
        for place in folders.union(_paths(actions)):
            if place.startswith(f"{root}/") and (found := _WORKTREE.match(place, len(root))):
                yield f"{root}{found[0]}/{self.within}".rstrip("/")
        for folder in (one for one in folders if not f"{one}/".startswith(f"{root}/")):
            there = [action for action in actions if action.folder == folder]
            other = self._root_of(folder, there)
            inside = {path for path in _paths(there) if path.startswith(f"{other}/")}
            if 2 * sum(self._has(path[len(other) :]) for path in inside) > len(inside):
                yield other

    def _root_of(self, folder: str, actions: Sequence[Action]) -> str:
        """Chooses the folder from which most of the session's paths lead to the project's files."""
        parts = folder.split("/")
        above = ["/".join(parts[:depth]) for depth in range(len(parts), 0, -1)]
        known = [one for one in above if Path(one) in self.checkouts][:1]
        possible = [one for one in above if one and self._has(folder[len(one) :])]
        if known and known[0] in possible and not _WORKTREE.match(folder, len(known[0])):
            return known[0]
        paths = list(dict.fromkeys(_paths(actions)))[:_MOST_PATHS]

        def votes(root: str) -> int:
            return sum(
                self._has(path[len(root) :]) for path in paths if path.startswith(f"{root}/")
            )

        # The folder may be one that the project no longer has, which a known checkout explains.
        first = [] if _WORKTREE.match(folder) else known
        return max([*first, *possible, *known], key=votes, default=folder)

    def _has(self, path: str) -> bool:
        return os.path.exists(f"{self.root}{path}")  # noqa: PTH110


def _paths(actions: Sequence[Action]) -> list[str]:
    return [action.subject for action in actions if action.kind in ("read", "changed")]


def _slashes(path: str) -> str:
    return path.replace("\\", "/") if path[1:3] == ":\\" else path


def _with_slashes(action: Action) -> Action:
    if not action.folder or action.folder[1:3] != ":\\":
        return action
    return replace(action, subject=_slashes(action.subject), folder=_slashes(action.folder))


def _moved(action: Action, checkout: re.Pattern[str], root: str) -> Action:
    def moved(path: str) -> str:
        found = checkout.match(path)
        return root + path[found.end() :] if found else path

    subject = moved(action.subject) if action.kind in ("read", "changed") else action.subject
    folder, searched = action.folder and moved(action.folder), moved(action.searched)
    if (subject, folder, searched) == (action.subject, action.folder, action.searched):
        return action
    return replace(action, subject=subject, folder=folder, searched=searched)
