"""Runs git, both on a user's checkout and on Zelda's own object stores."""

from zelda.git.checkout import Checkout, Commit, Head, git_version, without_repository
from zelda.git.output import SYMLINK, Entry
from zelda.git.store import Store

__all__ = [
    "SYMLINK",
    "Checkout",
    "Commit",
    "Entry",
    "Head",
    "Store",
    "git_version",
    "without_repository",
]
