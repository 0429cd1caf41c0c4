"""Recognises Zelda's reports, which quote hidden tests and solutions and so must stay unseen.

A report is known by how it starts. So it is found under any name, and whenever it was written.
"""

import os
import re
from collections.abc import Container

_START_BYTES = 1024
_RUN_ID = re.compile(r"RUN-\d{8}-\d+")
_NAMES_A_RUN = re.compile(
    rb"""<\?xml [^>]*>\s*<testsuites name="([^"]+?)(?: \(scripted\))?\""""  # --junit
    rb"|# ([^\n]+?): "  # --markdown
    rb"""|\{\s*"id": "([^"]+)\""""  # --json
)
_ABOUT_ANYTHING = re.compile(
    rb"<!doctype html>.* \xc2\xb7 Zelda</title>"  # report
    rb"""|\{"formatVersion": \d+, "id": "[^"]+", "timestamp": "[^"]*", "trial": """,  # show --json
    re.DOTALL,
)


def is_own_output(file: str, runs: Container[str]) -> bool:
    """Tells whether Zelda wrote a file. `runs` has the names that people gave their own runs."""
    try:  # This runs for every file of a repository, and `open` would take twice as long.
        descriptor = os.open(file, os.O_RDONLY)
        try:
            start = os.read(descriptor, _START_BYTES).removeprefix(b"\xef\xbb\xbf")
        finally:
            os.close(descriptor)
    except OSError:
        return False  # git will say what is wrong with it.
    if found := _NAMES_A_RUN.match(start):
        name = b"".join(found.groups(b"")).decode(errors="replace").replace("\\", "")
        return bool(_RUN_ID.fullmatch(name)) or name in runs
    return bool(_ABOUT_ANYTHING.match(start))
