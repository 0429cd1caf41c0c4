"""Finds edits that the checks see and the patch lacks, such as those in `node_modules`.

The search runs inside the sandbox, because a container's dependencies are never copied out.
"""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterable

from zelda.sandbox.protocol import Sandbox

_SECONDS = 120
_MOST_BYTES = 20_000_000
_PACKAGE = re.compile(r".*\bnode_modules/(?:@[^/]+/)?[^./][^/]*(?=/)|.*\bsite-packages/[^/]+")
_NPM_RECEIPT = re.compile(r"node_modules/\.(?:package-lock\.json|modules\.yaml|yarn-\w+(\.yml)?)\Z")
_CACHES = (".git", "__pycache__", ".*cache", ".vite*", ".tmp")


def is_posix(sandbox: Sandbox) -> bool:
    """Only the local backend on Windows has another kind of shell."""
    return sandbox.root.startswith("/")


def _mark(sandbox: Sandbox) -> str:
    return shlex.quote(posixpath.join(posixpath.dirname(sandbox.agent_home), "set-up-ended"))


async def mark_installed(sandbox: Sandbox) -> None:
    """Notes the moment up to which files were written by the set-up, and not by the agent."""
    if is_posix(sandbox):
        await sandbox.execute(f": > {_mark(sandbox)}", timeout=_SECONDS, on_output=lambda _: None)


async def written_in(sandbox: Sandbox, paths: Collection[str]) -> list[str]:
    """Lists the files at or below these paths that were written since `mark_installed`."""
    if not (paths and is_posix(sandbox)):
        return []
    output, mark = bytearray(), _mark(sandbox)
    places = shlex.join(f"./{path.rstrip('/')}" for path in sorted(paths, key=len)[:500])
    caches = " -o ".join(f"-name '{name}'" for name in _CACHES)
    await sandbox.execute(
        f"cd {shlex.quote(sandbox.root)} || exit; "
        f"find {places} \\( {caches} \\) -prune -o -type f -newer {mark} -print 2>/dev/null"
        f" | head -c {_MOST_BYTES}",
        timeout=_SECONDS,
        on_output=output.extend,
    )
    return [line.removeprefix("./") for line in output.decode(errors="replace").splitlines()]


def edited_packages(written: Iterable[str]) -> list[str]:
    """Returns the installed packages that changed, other than through a package manager."""
    files = set(written)
    npm_ran = any(_NPM_RECEIPT.search(path) for path in files)
    pip_ran = any(path.endswith(".dist-info/RECORD") for path in files)
    packages = {found[0] for path in files if (found := _PACKAGE.match(path))}
    return sorted(
        package
        for package in packages
        if not (npm_ran and f"{package}/package.json" in files)
        and not (pip_ran and "site-packages/" in package)
    )
