"""Reports instructions and skills that reach only one of a project's agents."""

import posixpath
from collections.abc import Iterator

from zelda.errors import Code
from zelda.language.agent import agent_with
from zelda.language.setup_files.file import SetUpFile
from zelda.setup.files import SetUp
from zelda.yamldoc.finding import Finding
from zelda.yamldoc.lines import line_around

_SILENCE = "If it is meant for one agent, put <!-- zelda-ignore --> on this line."


def reaches_one_agent(file: SetUpFile) -> Iterator[Finding]:
    others = [setup for setup in file.readings if setup is not file.setup]
    if not (others and file.is_loaded):
        return
    is_skill = posixpath.basename(file.path) == "SKILL.md"
    if not (is_skill or (file.is_instructions and _has_words_of_its_own(file))):
        return
    for other in (setup for setup in others if not _gets(setup, file)):
        own, theirs = (agent_with(one.scope.layout).program.title for one in (file.setup, other))
        remedy = f"Move its text to a file that both read, or have {theirs}'s file link to it."
        if is_skill:
            remedy = f"Link to its folder from the skills of {theirs}."
        # A comment above a skill's front matter would break it, so the finding stands below.
        start = file.text.find("\n", file.text.find("\n---") + 1) + 1 if is_skill else 0
        yield Finding(
            Code.ONE_AGENT_ONLY,
            f"this file reaches {own} but not {theirs}, which the project uses too",
            f"{remedy} {_SILENCE}",
            line_around(file.text, start),
            (),
            "warning",
        )


def _gets(setup: SetUp, file: SetUpFile) -> bool:
    """Tells whether the file, or a copy of it, can reach the agent that reads this set-up."""
    words = file.text.split()
    return any(
        reach.when != "never" and (path == file.path or setup.text(path).split() == words)
        for path, reach in setup.reading.reach.items()
        if path in setup.files
    )


def _has_words_of_its_own(file: SetUpFile) -> bool:
    """A file that only imports the other agent's instructions is the usual way to share them."""
    imports = file.setup.reading.imports.get(file.path, ())
    lines = file.layout.sent_text(file.text).splitlines()
    written = [file.setup.text(file.path)[one.span.start : one.span.stop] for one in imports]
    return any(
        line.strip() and not line.startswith("#") and not any(path in line for path in written)
        for line in lines
    )
