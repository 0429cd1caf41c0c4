"""Works out which skills, commands and sub-agents Claude Code offers, and in what words."""

import html
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from zelda.agents.claude_code.loading.front_matter import FrontMatter, front_matter
from zelda.agents.claude_code.loading.globs import glob_faults, globs_in, on_reading
from zelda.setup.files import SetUp
from zelda.setup.reading import AT_START, Fault, Reach, Reading

_PLACES = {
    "skill": re.compile(r"(?:(.*?)/)??\.claude/skills/([^/]+)/SKILL\.md"),
    "command": re.compile(r"(?:(.*?)/)??\.claude/commands/(.+?)(?:/(?i:skill))?\.md"),
    "agent": re.compile(r"(?:(.*?)/)??\.claude/agents/(.+)\.md"),
}
_LONGEST_DESCRIPTION = 1536
_LONGEST_FIRST_LINE = 100
_FOR_PEOPLE = re.compile(r"(?i)(?:^|/)(?:README|CHANGELOG|LICENSE|CLAUDE|AGENTS)[^/]*$")


@dataclass(frozen=True)
class Offer:
    """Is a file in one of the places where Claude Code looks for a skill, command or sub-agent."""

    kind: str
    folder: str
    name: str
    """The model calls it by this name. It is empty for a sub-agent that has none."""
    path: str
    file: str


def offers_in(setup: SetUp, names: Mapping[str, str]) -> Iterator[Offer]:
    for path, file in sorted(names.items()):
        for kind, place in _PLACES.items():
            if found := place.fullmatch(path):
                name = found[2].replace("/", ":")
                if kind == "agent":
                    name = front_matter(setup.text(file)).text("name")
                yield Offer(kind, found[1] or "", name, path, file)
                break


def read_listings(setup: SetUp, names: Mapping[str, str], settings: Mapping[str, Any]) -> Reading:
    reach: dict[str, Reach] = {}
    listings: dict[str, str] = {}
    faults: list[Fault] = []
    taken: dict[tuple[bool, str], Offer] = {}
    offers = list(offers_in(setup, names))
    skill_folders = {
        posixpath.dirname(offer.path)
        for offer in offers
        if offer.kind == "command" and offer.path.lower().endswith("/skill.md")
    }
    in_use = {
        one.name
        for one in offers
        if one.kind != "agent" and one.folder in setup.scope.chain and _rank(one, setup)
    }
    # Of two with one name the higher in rank wins, then the nearer, then the later one.
    offers.sort(key=lambda one: (_rank(one, setup), len(one.folder), one.path))
    for offer in reversed(offers):
        file, text = offer.file, setup.text(offer.file)
        if file in reach and reach[file].unprompted:
            continue
        if (
            posixpath.dirname(offer.path) in skill_folders
            and offer.path[-9:].lower() != "/skill.md"
        ):
            reach[file] = Reach("never", "part of a skill")
            continue
        key, at_start = (offer.kind == "agent", offer.name), offer.folder in setup.scope.chain
        if offer.kind == "agent":
            reach[file], found = _sub_agent(offer, text, settings)
            listings[file] = f"- {offer.name}: " + _description(text).replace("\\n", "\n")
        else:
            reach[file], found = _skill(setup, offer, text, settings)
            listings[file] = _skill_line(offer, text, settings, in_use)
        if not at_start and offer.kind != "skill" and reach[file].when != "never":
            reach[file] = Reach("never", "below the project")
            where = setup.scope.relative(offer.folder)
            said = f"loads only in a session that starts in {where}, and not in this project's."
            found = [Fault(file, "below-the-project", said)]
        elif at_start and reach[file].unprompted and taken.setdefault(key, offer).file != file:
            other = setup.scope.relative(taken[key].file)
            reach[file] = Reach("never", f"{other} has its name")
            said = f"never loads, because {other} is also named '{offer.name}'. Rename one."
            found = [Fault(file, "shadowed", said)]
        if not _FOR_PEOPLE.search(offer.path):
            faults += found
    return Reading(reach, {}, listings, faults)


def _rank(offer: Offer, setup: SetUp) -> int:
    """A skill wins over a command of its name, unless it comes late because of its `paths`."""
    if offer.kind != "skill":
        return 1
    return 0 if globs_in(setup.text(offer.file)) else 2


def _is_sub_agent(head: FrontMatter) -> bool:
    name = head.text("name")
    return bool(head.text("description") and name) and ":" not in name and name[0] != "-"


def _sub_agent(offer: Offer, text: str, settings: Mapping[str, Any]) -> tuple[Reach, list[Fault]]:
    head = front_matter(text)
    if _is_sub_agent(head):
        permissions = settings.get("permissions")
        denied = permissions.get("deny") if isinstance(permissions, dict) else None
        rules = ("Agent", "Task", f"Agent({offer.name})", f"Task({offer.name})")
        if isinstance(denied, list) and any(rule in denied for rule in rules):
            return Reach("never", "permissions.deny forbids it"), []
        return AT_START, _cut_description(offer.file, text)
    fault = _unread_head(offer.file, text, "Claude Code skips this sub-agent.")
    if not fault and not head.text("description"):
        fault = _no_description(offer.file)
    said = "has no usable name in its front matter. Give it one, such as `name: reviewer`."
    return Reach("never", "not a valid sub-agent"), [fault or Fault(offer.file, "no-name", said)]


def _skill(
    setup: SetUp, offer: Offer, text: str, settings: Mapping[str, Any]
) -> tuple[Reach, list[Fault]]:
    head, file, override = front_matter(text), offer.file, _override(offer, settings)
    if override == "off":
        return Reach("never", "skillOverrides turns it off"), []
    if head.flag("disable-model-invocation") or override == "user-invocable-only":
        if head.flag("user-invocable") is False:
            return Reach("never", "neither the model nor a prompt may call it"), []
        commands = tuple(f"/{name}" for name in (offer.name, head.text("name")) if name)
        return Reach("asked", f"when a prompt calls /{offer.name}", commands=commands), []
    faults = _cut_description(file, text)
    if fault := _unread_head(file, text, "Claude Code ignores all of it, the description too."):
        faults = [fault]
    elif offer.kind == "skill" and not _description(text):
        faults = [_no_description(file)]
    elif (length := len(_whole_description(text))) > _LONGEST_DESCRIPTION:
        said = (
            f"has a description of {length:,} characters, and the model gets only the first "
            f"{_LONGEST_DESCRIPTION:,}. Shorten it."
        )
        faults.append(Fault(file, "description-cut", said, head.inner))
    if offer.folder not in setup.scope.chain:  # There Claude Code pays no heed to `paths`.
        where = setup.scope.relative(offer.folder)
        return Reach("later", f"on working in {where}", (), offer.folder), faults
    if offer.kind == "skill" and (globs := globs_in(text)):
        return on_reading(globs, setup.scope.folder), faults + glob_faults(setup, file)
    return AT_START, faults


def _override(offer: Offer, settings: Mapping[str, Any]) -> object:
    overrides = settings.get("skillOverrides")
    return overrides.get(offer.name) if isinstance(overrides, dict) else None


def _description(text: str) -> str:
    head = front_matter(text)
    value = head.values.get("description")
    return str(value).lower() if isinstance(value, Decimal | bool) else head.text("description")


def _whole_description(text: str) -> str:
    """Without a description, a skill is offered with its first line."""
    head = front_matter(text)
    if not (description := _description(text)):
        first = text[head.end :].strip().partition("\n")[0].strip()
        description = re.sub(r"^#+\s+", "", first)
        if len(description) > _LONGEST_FIRST_LINE:
            description = description[: _LONGEST_FIRST_LINE - 3] + "..."
        description = html.escape(description, quote=False)
    return " - ".join(filter(None, [description, head.text("when_to_use")]))


def _skill_line(offer: Offer, text: str, settings: Mapping[str, Any], in_use: set[str]) -> str:
    if _override(offer, settings) == "name-only":
        return f"- {offer.name}"
    name, declared = offer.name, front_matter(text).text("name")
    if offer.kind == "skill" and declared not in ("", name, *in_use):
        name += f" ({declared})"
    description = _whole_description(text)
    if len(description) > _LONGEST_DESCRIPTION:
        description = description[: _LONGEST_DESCRIPTION - 1] + "…"
    return f"- {name}: {description}"


def _no_description(file: str) -> Fault:
    said = "has no description in its front matter, to say when to use it."
    return Fault(file, "no-description", said)


def _unread_head(file: str, text: str, outcome: str) -> Fault | None:
    head = front_matter(text)
    if head.error:
        said = f"has broken front matter: {head.error}. {outcome}"
        return Fault(file, "front-matter-broken", said, head.inner)
    if not head.end and text.lstrip().startswith("---"):
        said = "has front matter that does not start on line 1 or does not end with ---."
        return Fault(file, "front-matter-misplaced", said)
    return None


def _cut_description(file: str, text: str) -> list[Fault]:
    head = front_matter(text)
    if head.end and text[head.inner.stop - 1] != "\n":
        said = "has --- inside its front matter, which ends there for Claude Code. Take it out."
        return [Fault(file, "description-cut", said, range(head.inner.stop, head.inner.stop + 3))]
    line = re.compile(r"(?m)^description:[ \t]+([^'\"|>\s].*?)[ \t]+(#\S[^\r\n]*)")
    if (found := line.search(text, 0, head.end)) and found[1] == head.text("description"):
        said = "loses its description from ' #' on, which starts a comment. Put it in quotes."
        return [Fault(file, "description-cut", said, range(*found.span(2)))]
    return []
