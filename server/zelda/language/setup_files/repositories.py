"""Keeps what is known of each repository between keystrokes, until git's state changes."""

from pathlib import Path

from zelda.language.projects import FileStamp, stamps
from zelda.language.setup_files.collect import open_file
from zelda.language.setup_files.file import SetUpFile, place_of
from zelda.language.setup_files.repository import Repository
from zelda.language.sources import text_of


class Repositories:
    def __init__(self, *, use_git: bool) -> None:
        self._use_git = use_git
        self._known: dict[Path, tuple[Repository, dict[Path, FileStamp]]] = {}

    def open_file(self, path: Path, text: str) -> SetUpFile | None:
        if not (place := place_of(path)):
            return None
        return open_file(self._repository(place[0]), place[1], text)

    def notice(self, path: Path) -> None:
        """Lists a repository again if it has a file that the listing lacks."""
        if (place := place_of(path)) and place[0] in self._known:
            old, state = self._known[place[0]]
            if place[1] not in old.listed.all:
                self._known[place[0]] = (
                    Repository(old.root, old.history, use_git=self._use_git),
                    state,
                )

    def _repository(self, root: Path) -> Repository:
        known = self._known.get(root)
        if known is None or stamps(known[1]) != known[1]:
            known = self._known[root] = (
                Repository(root, use_git=self._use_git),
                stamps(_state_files(root)),
            )
        return known[0]


def _state_files(root: Path) -> list[Path]:
    # In a work tree or a submodule, .git is a file that names the folder.
    git = root / (text_of(root / ".git").removeprefix("gitdir:").strip() or ".git")
    return [git / "index", git / "logs/HEAD", root / ".gitignore"]
