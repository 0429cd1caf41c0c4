"""Finds files meant as a skill, rule, command or sub-agent, where Claude Code never looks."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from zelda.agents.claude_code.loading.front_matter import front_matter
from zelda.setup.files import SetUp
from zelda.setup.reading import Fault, Reach

_PLACE = re.compile(r"(?:(.*?)/)??\.(claude|agents)/([^/]+)/(.+)")
_FOLDERS = {
    "skill": "skills",
    "rule": "rules",
    "command": "commands",
    "agent": "agents",
    "subagent": "agents",
    "sub-agent": "agents",
}
_TEXT_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".txt")


def misplaced_files(
    setup: SetUp, names: Mapping[str, str], known: Mapping[str, Reach]
) -> Iterator[Fault]:
    """`known` has the files that Claude Code does find, under one name or another."""
    skills = tuple(
        f"{posixpath.dirname(name)}/"
        for name, file in names.items()
        if name.endswith("/SKILL.md") and file in known
    )
    reported = set()
    # A name under .claude comes first, since it shows that the file is meant for Claude Code.
    for name, file in sorted(names.items(), key=lambda one: (".claude/" not in one[0], one[0])):
        place = _PLACE.fullmatch(name)
        if not place or file in known or file in reported or name.startswith(skills):
            continue
        home, owner, folder, rest = place[1] or "", *place.group(2, 3, 4)
        if owner == "agents":
            twin = posixpath.join(home, ".claude/skills", rest)
            if folder == "skills" and re.fullmatch(r"[^/]+/SKILL\.md", rest) and twin not in names:
                said = "never loads: Claude Code looks only in .claude/skills. Link to it there."
                yield Fault(file, "for-another-agent", said)
        elif where := _right_place(folder, rest, setup.text(file)):
            reported.add(file)
            right = setup.scope.relative(posixpath.join(home, ".claude", where))
            if posixpath.join(home, ".claude", where) not in names:
                said = f"never loads, because Claude Code does not look there. Move it to {right}."
                yield Fault(file, "misplaced", said)


def _right_place(folder: str, rest: str, text: str) -> str | None:
    """Returns the path under .claude at which this file would load, if it is meant to."""
    kind = _FOLDERS.get(folder.lower().removesuffix("s"))
    stem, ending = posixpath.splitext(rest)
    parts = stem.split("/")
    if parts[-1].upper() in ("README", "LICENSE", "CHANGELOG"):
        return None
    if kind == "agents" and ending in (".yaml", ".yml", ".json"):
        is_meant = len(parts) == 1 and re.search(r"(?m)^\s*\"?description\"?:", text)
        return f"agents/{stem}.md" if is_meant else None
    if ending.lower() not in _TEXT_ENDINGS:
        return None
    described = "description" in front_matter(text).values
    if kind == "skills" or (kind is None and parts[-1] == "SKILL" and len(parts) == 1):
        if parts[-1].lower() in ("skill", "skills"):
            return f"skills/{[folder if kind is None else 'NAME', *parts][-2]}/SKILL.md"
        if len(parts) == 1 or (len(parts) == 2 and described):
            return f"skills/{parts[0]}/SKILL.md"
        return None
    if kind == "rules" or (kind and (described or ending.lower() == ".md")):
        return f"{kind}/{stem}.md"
    return None
