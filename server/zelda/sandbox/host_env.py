"""The user's environment, less whatever would lead a local sandbox back to the user's files."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from zelda.git import without_repository

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")
_LEADS_BACK = {
    "INIT_CWD",
    "OLDPWD",
    "PWD",
    "UV_PROJECT_ENVIRONMENT",
    "VIRTUAL_ENV",
    "VIRTUAL_ENV_PROMPT",
    "npm_config_local_prefix",
}


def host_environment(environ: Mapping[str, str], repository: Path) -> dict[str, str]:
    env = {k: v for k, v in without_repository(environ).items() if k not in _LEADS_BACK}
    for name in _SEARCH_PATHS:
        entries = env.pop(name, "").split(os.pathsep)
        if kept := [entry for entry in entries if entry and not _leads_to(Path(entry), repository)]:
            env[name] = os.pathsep.join(kept)
    return env


def _leads_to(entry: Path, repository: Path) -> bool:
    # A relative entry, such as node_modules/.bin, means the workspace's own.
    return entry.is_absolute() and (
        entry.resolve().is_relative_to(repository) or _has_editable(entry.parent, repository)
    )


def _has_editable(prefix: Path, repository: Path) -> bool:
    """Whether a Python environment kept elsewhere, as Poetry's are, imports the user's source."""
    if not any(os.path.exists(prefix / mark) for mark in ("pyvenv.cfg", "conda-meta")):  # noqa: PTH110
        return False
    for packages in [*prefix.glob("lib/python*/site-packages"), prefix / "Lib/site-packages"]:
        sources = [
            line
            for file in packages.glob("*.pth")
            for line in file.read_text("utf-8", errors="replace").splitlines()
        ]
        for file in packages.glob("*.dist-info/direct_url.json"):
            origin = json.loads(file.read_bytes())
            if origin.get("dir_info", {}).get("editable"):
                sources.append(url2pathname(urlsplit(origin["url"]).path))
        if any(Path(source).is_relative_to(repository) for source in sources):
            return True
    return False
