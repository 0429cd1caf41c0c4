"""Reads and matches the `paths` of a rule or a skill, which follow the rules of a .gitignore."""

from collections.abc import Sequence

from zelda.agents.claude_code.loading.front_matter import front_matter
from zelda.setup.files import SetUp, is_within
from zelda.setup.reading import Fault, Reach


def globs_in(text: str) -> tuple[str, ...]:
    """Returns nothing where the file is not held back until the agent reads certain files."""
    globs = tuple(front_matter(text).items("paths"))
    return () if all(glob.removesuffix("/**") in ("**", "") for glob in globs) else globs


def on_reading(globs: Sequence[str], folder: str) -> Reach:
    if all(glob.startswith("./") for glob in globs):
        return Reach("never", "its paths match no file")
    return Reach("later", f"on reading {', '.join(globs)}", tuple(globs), folder)


def glob_faults(setup: SetUp, file: str) -> list[Fault]:
    text, faults = setup.text(file), []
    for glob in globs_in(text):
        if glob.startswith("./"):
            said = f"has {glob} in its paths, but no file matches a leading './'. Write {glob[2:]}."
            start = text.find(glob)
            if start < 0:
                faults.append(Fault(file, "paths-never-match", said))
            else:
                span = range(start, start + 2)
                faults.append(Fault(file, "paths-never-match", said, span, replacement=""))
    return faults


def triggers(reach: Reach, path: str) -> bool:
    """Tells whether reading this file makes Claude Code load what has that reach."""
    if not is_within(path, reach.folder):
        return False
    from wcmatch import glob

    relative = path.removeprefix(f"{reach.folder}/") if reach.folder else path
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.IGNORECASE | glob.FORCEUNIX
    patterns = [one for written in reach.globs for one in _expanded(written)]
    parts = relative.split("/")
    for depth in range(1, len(parts) + 1):  # A pattern that matches a folder matches all in it.
        matched = False
        for pattern in patterns:
            bare = pattern.removeprefix("!").removesuffix("/**")
            if bare.endswith("/") and depth == len(parts):
                continue
            anchored = bare.strip("/") if "/" in bare.rstrip("/") else f"**/{bare.rstrip('/')}"
            name = "/".join(parts[:depth])
            if not bare.startswith("./") and glob.globmatch(name, anchored, flags=flags):
                matched = not pattern.startswith("!")
        if matched:
            return True
    return not reach.globs


def _expanded(pattern: str) -> list[str]:
    import bracex

    try:
        return bracex.expand(pattern)
    except bracex.ExpansionLimitException:
        return [pattern]
