"""Works out all that Codex makes of a set-up's files, and above all which instructions it sends."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from zelda.agents.codex.config import CONFIG_FILE, layers, merge
from zelda.agents.codex.skills import read_offers
from zelda.errors import ZeldaError
from zelda.setup.files import SetUp
from zelda.setup.reading import AT_START, Additions, Fault, Import, Reach, Reading

INSTRUCTION_NAMES = ("AGENTS.override.md", "AGENTS.md")
"""Of each folder, Codex reads only the first that is there."""
_MOST_BYTES = 32 * 1024


@dataclass
class _Instructions:
    reach: dict[str, Reach] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)


def read_setup(setup: SetUp) -> Reading:
    try:
        files = layers(setup)
    except ZeldaError:  # Whoever needs the configuration reports that it is broken.
        files = []
    config = merge(files)
    names = setup.files_by_name()
    fallbacks = _strings(config.get("project_doc_fallback_filenames"))
    found = _instructions(setup, [*INSTRUCTION_NAMES, *fallbacks], config)
    for name, file in names.items():
        if file not in found.reach and posixpath.basename(name) in INSTRUCTION_NAMES:
            found.reach[file] = Reach("asked", "only if the agent opens it")
    offers = read_offers(setup, names)
    # The configuration names these files, which brings them into the set-up as an import would.
    named = [Import(path, range(0)) for path in _fallbacks_in_use(setup, fallbacks)]
    for file, values in files:
        if isinstance(own := values.get("model_instructions_file"), str):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(file), own))
            if own == config["model_instructions_file"] and not path.startswith(("../", "/")):
                named.append(Import(path, range(0)))
                found.reach |= {file: AT_START for file in [setup.find(path)] if file}
    reach = offers.reach | found.reach
    faults = [*found.faults, *offers.faults, *_for_another_agent(setup, names, reach)]
    imports = {files[-1][0]: named} if named else {}
    added = Additions(unreachable=list(_unreachable(config)))
    return Reading(reach, imports, offers.listings, faults, additions=added)


def _strings(value: Any) -> list[str]:
    listed = value if isinstance(value, list) else []
    return [name.strip() for name in listed if isinstance(name, str) and name.strip()]


def _fallbacks_in_use(setup: SetUp, fallbacks: list[str]) -> Iterator[str]:
    for folder in setup.scope.chain:
        if not any(setup.find(posixpath.join(folder, name)) for name in INSTRUCTION_NAMES):
            yield from (posixpath.join(folder, name) for name in fallbacks)


def _instructions(setup: SetUp, candidates: list[str], config: Mapping[str, Any]) -> _Instructions:
    """Goes from the repository's root to the project. All files share one limit on their size."""
    found, most = _Instructions(), config.get("project_doc_max_bytes")
    room = most = most if isinstance(most, int) and most >= 0 else _MOST_BYTES
    limit = (
        f"Codex sends only the first {most:,} bytes of all instructions. "
        f"Shorten them, or raise project_doc_max_bytes in {CONFIG_FILE}."
    )
    for folder in setup.scope.chain:
        paths = (posixpath.join(folder, name) for name in candidates)
        present = [(path, file) for path in paths if (file := setup.find(path))]
        for _, file in present[1:]:
            if file != present[0][1] and file not in found.reach:
                winner = posixpath.basename(present[0][0])
                found.reach[file] = Reach("never", f"{winner} takes its place")
                if winner == INSTRUCTION_NAMES[0]:
                    said = f"never loads, because {winner} takes its place. Merge the two."
                    found.faults.append(Fault(file, "shadowed", said))
        if not present:
            continue
        file = present[0][1]
        content = setup.files[file]
        if room:
            found.reach[file] = AT_START
        elif found.reach.setdefault(file, Reach("never", "beyond the limit on size")) == AT_START:
            continue
        if len(content) > room:
            cut = len(content[:room].decode("utf-8-sig", errors="ignore"))
            line = content[:room].count(b"\n") + 1
            said = f"is cut off in line {line}: {limit}" if room else f"never loads: {limit}"
            found.faults.append(Fault(file, "too-large", said, range(cut, cut + 1)))
        if content[:room].strip():
            room -= len(content[:room])
    return found


def _for_another_agent(
    setup: SetUp, names: Mapping[str, str], reach: Mapping[str, Reach]
) -> Iterator[Fault]:
    """Names what is written for Claude Code, unless Codex has its own in that place."""
    for name, file in names.items():
        home = setup.scope.layout.home_of(name) or ""
        if file in reach or home not in setup.scope.chain:
            continue
        within = name.removeprefix(home).lstrip("/")
        if within == "CLAUDE.md":
            if not any(setup.find(posixpath.join(home, own)) for own in INSTRUCTION_NAMES):
                said = "never loads: Codex reads AGENTS.md. Make that a link to it."
                yield Fault(file, "for-another-agent", said)
        elif within.startswith(".claude/skills/") and within.split("/")[3:] == ["SKILL.md"]:
            twin = posixpath.join(home, within.replace(".claude", ".agents", 1))
            if twin not in names:
                said = "never loads: Codex looks in .agents/skills. Link to it there."
                yield Fault(file, "for-another-agent", said)


def _unreachable(config: Mapping[str, Any]) -> Iterator[str]:
    if config.get("plugins"):
        yield f"{CONFIG_FILE} turns plugins on, and Zelda installs none for Codex."
