"""Takes the fingerprints of the files that some globs match, so that two looks show a change."""

import hashlib
import io
import os
import re
import shlex
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

from zelda.grading.expectations.paths import matches
from zelda.sandbox.protocol import Sandbox
from zelda.workspace.listing import BY_PRODUCTS

Fingerprints = dict[str, str]

_SKIPPED = (".git", *(name.rstrip("/") for name in BY_PRODUCTS))
_SECONDS = 30


def start_of(glob: str) -> str:
    """Returns the folder or the file that holds all matches. It is `.` for the whole project."""
    plain, *wild = re.split(r"[*?\[{\\]", glob.removeprefix("./"))
    return (plain.rpartition("/")[0] if wild else plain.rstrip("/")) or "."


def _starts(globs: Sequence[str]) -> list[str]:
    starts = {start_of(glob) for glob in globs if not glob.startswith(("/", "~", ".."))}
    return ["."] if "." in starts else sorted(starts)


class FilesHere:
    """Looks at a folder on this machine. A file is read again only once its status has changed."""

    def __init__(self, folder: Path, globs: Sequence[str]) -> None:
        self._folder, self._globs = folder, globs
        self._is_watched: dict[str, bool] = {}
        self._known: dict[str, tuple[object, str]] = {}

    def look(self) -> Fingerprints:
        found = {}
        for path in (path for start in _starts(self._globs) for path in self._files(start)):
            if path not in self._is_watched:
                self._is_watched[path] = matches(self._globs, path) is True
            if self._is_watched[path] and (fingerprint := self._fingerprint(path)):
                found[path] = fingerprint
        return found

    def _files(self, start: str) -> Iterator[str]:
        yield start
        for folder, folders, files in os.walk(self._folder / start):
            folders[:] = [name for name in folders if name not in _SKIPPED]
            prefix = Path(folder).relative_to(self._folder).as_posix() + "/"
            yield from (prefix.removeprefix("./") + name for name in files)

    def _fingerprint(self, path: str) -> str | None:
        name = f"{self._folder}/{path}"
        try:
            status = os.lstat(name)
            key = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            if path not in self._known or self._known[path][0] != key:
                if not stat.S_ISREG(status.st_mode):
                    return None
                with io.FileIO(name) as file:  # A buffer would only slow down small files.
                    self._known[path] = key, hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return None
        return self._known[path][1]


async def look_inside(sandbox: Sandbox, globs: Sequence[str]) -> Fingerprints | None:
    """Looks with the tools that every container has. Returns None if they fail."""
    skipped = " -o ".join(f"-name {name}" for name in _SKIPPED)
    endings = [re.search(r"\*\.\w+$", glob) for glob in globs]
    names = " -o ".join(f"-name '{ending[0]}'" for ending in endings if ending)
    wanted = f"\\( {names} \\)" if all(endings) else ""
    starts = shlex.join(f"./{start}" for start in _starts(globs))
    script = (
        f'for start in {starts}; do [ ! -e "$start" ] || find "$start" \\( {skipped} \\) -prune '
        f"-o -type f {wanted} -exec cksum {{}} + || exit 1; done"
    )
    output = bytearray()
    if not (await sandbox.execute(script, timeout=_SECONDS, on_output=output.extend)).ok:
        return None
    listed = re.findall(r"(?m)^(\d+ \d+) (?:\./)+(.*)$", output.decode(errors="replace"))
    return {path: fingerprint for fingerprint, path in listed if matches(globs, path)}
