"""Finds what a Python project's tests need installed, wherever the project declares it."""

import configparser
import contextlib
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

_TEST_NAMES = ("test", "tests", "testing")
# Files without pins come first, because an old commit's pins may not work on today's Python.
_TEST_FILES = (
    *(f"requirements/{name}.{end}" for end in ("in", "txt") for name in ("tests", *_TEST_NAMES)),
    *(f"{name}/requirements.txt" for name in _TEST_NAMES),
    "test-requirements.txt",
    "test_requirements.txt",
)
_DEVELOPMENT_FILES = ("requirements/dev.txt", "dev-requirements.txt", "dev_requirements.txt")
_NOT_FOR_TESTS = re.compile(r"docs?\b|lint")
# Only these signs reach a command. Between double quotes, neither sh nor cmd acts on any of them.
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.\-\[\],<>=!~*;' ()]*")
_PLAIN_WORD = re.compile(r"\w[\w./-]*")


def pip_arguments(root: Path) -> list[str]:
    """Returns the quoted arguments with which pip installs the project and its tests' needs."""
    pyproject = _toml(root / "pyproject.toml")
    tox = _tox_environment(root, pyproject)
    groups = _table(pyproject, "dependency-groups")
    listed = list(tox.get("deps", []))
    for group in tox.get("dependency_groups") or _for_tests(groups):
        listed += _group(groups, group, ())
    extras = tox.get("extras") or _for_tests(_extras(root, pyproject))

    named = [re.sub(r"^-r\s*(?:\{toxinidir\}/)?", "", one) for one in listed if one[:2] == "-r"]
    choices = [*_TEST_FILES, *named, *(() if listed or extras else _DEVELOPMENT_FILES)]
    files = [file.name for file in sorted(root.glob("requirements*.txt"))]
    files = [name for name in files if not _NOT_FOR_TESTS.search(name)]
    files += [name for name in choices if (root / name).is_file()][:1]
    words = [f"-r {name}" for name in dict.fromkeys(files) if _PLAIN_WORD.fullmatch(name)]

    if {"project", "build-system"} & pyproject.keys() or (root / "setup.py").is_file():
        chosen = ",".join(filter(_PLAIN_WORD.fullmatch, extras))
        words.append(f"-e '.[{chosen}]'" if chosen else "-e .")
    packages = (one.replace('"', "'") for one in [*listed, "pytest"])
    for package in dict.fromkeys(filter(_REQUIREMENT.fullmatch, packages)):
        words.append(package if _PLAIN_WORD.fullmatch(package) else f'"{package}"')
    return words


def uv_options(root: Path) -> list[str]:
    """Returns the options that add the tests' group and extra to what `uv sync` installs."""
    pyproject = _toml(root / "pyproject.toml")
    groups = _table(pyproject, "dependency-groups")
    by_default = _table(pyproject, "tool", "uv").get("default-groups", ["dev"])
    wanted = [] if by_default == "all" else _for_tests(groups)
    options = [f"--group {name}" for name in wanted if name not in _strings(by_default)]
    extras = _table(pyproject, "project", "optional-dependencies")
    return options + [f"--extra {name}" for name in _for_tests(extras)]


def _for_tests(lists: Mapping[str, object]) -> list[str]:
    """Picks the group or extra that is named for tests, or else `dev` if that has pytest."""
    named = [name for name in _TEST_NAMES if name in lists]
    return named[:1] or (["dev"] if "pytest" in str(lists.get("dev")) else [])


def _group(groups: Mapping[str, Any], name: str, above: tuple[str, ...]) -> Iterator[str]:
    """Spells a dependency group out, because pip before 25.1 cannot install one by name."""
    items = groups.get(name)
    for item in items if isinstance(items, list) and name not in above else ():
        if isinstance(item, dict):
            yield from _group(groups, str(item.get("include-group")), (*above, name))
        else:
            yield str(item)


def _extras(root: Path, pyproject: Mapping[str, Any]) -> Mapping[str, object]:
    script = _text(root / "setup.py").partition("extras_require")[2]
    return {
        **dict(re.findall(r"""["'](\w+)["']\s*:\s*(\[[^\]]*|\w+)""", script)),
        **_ini_section(root / "setup.cfg", "options.extras_require"),
        **_table(pyproject, "project", "optional-dependencies"),
    }


def _tox_environment(root: Path, pyproject: Mapping[str, Any]) -> dict[str, list[str]]:
    """Reads what every tox environment gets. A line for only some of them is left out."""
    if section := _ini_section(root / "tox.ini", "testenv"):
        found = {}
        for key, value in section.items():
            lines = [line.strip() for line in value.splitlines() if line.strip()]
            lines = [line for line in lines if not re.match(r"[\w{},!.-]+:\s", line)]
            found[key] = lines if key == "deps" else re.findall(r"[^\s,]+", " ".join(lines))
        return found
    table = _table(_toml(root / "tox.toml"), "env_run_base")
    table = table or _table(pyproject, "tool", "tox", "env_run_base")
    return {key: _strings(value) for key, value in table.items()}


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _table(document: Mapping[str, Any], *keys: str) -> Mapping[str, Any]:
    for key in keys:
        found = document.get(key)
        document = found if isinstance(found, dict) else {}
    return document


def _ini_section(file: Path, name: str) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#",))
    with contextlib.suppress(configparser.Error):
        parser.read_string(_text(file))
        return dict(parser.items(name))
    return {}


def _toml(file: Path) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        return tomllib.loads(_text(file))
    return {}


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
