"""Look at the project's other files. One that is missing, forbidden or a pipe counts as empty."""

import os
from pathlib import Path

from zelda.config.discovery import is_file
from zelda.config.reader import MAX_BYTES


def text_of(file: Path) -> str:
    if not is_file(file):
        return ""
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(MAX_BYTES)
    except OSError:
        return ""


def names_in(folder: Path) -> list[str]:
    """In order, without names that hold control codes or are not Unicode: no file can say them."""
    try:
        return sorted(filter(str.isprintable, os.listdir(folder)))  # noqa: PTH208
    except (OSError, ValueError):
        return []
