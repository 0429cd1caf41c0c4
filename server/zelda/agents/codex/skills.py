"""Works out which skills and sub-agents Codex offers the model, and in which words."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from zelda.agents.codex.config import parse
from zelda.setup.files import SetUp
from zelda.setup.reading import AT_START, Cause, Fault, Reach

SKILL = re.compile(
    r"(?:(?P<home>.*?)/)??\.(?:agents|codex)/skills/(?P<folders>(?:[^/]+/)*)SKILL\.md"
)
SUB_AGENT = re.compile(r"(?:(?P<home>.*?)/)??\.codex/agents/(?:.+/)?(?P<name>[^/]+)\.toml")
_LONGEST_NAME, _LONGEST_DESCRIPTION, _DEEPEST = 64, 1024, 6
_FRONT_MATTER = re.compile(r"(?s)[ \t]*---[ \t\r]*\n(.*?\n)[ \t]*---[ \t\r]*(?:\n|$)")
# Codex quotes a value that YAML would trip over, and tries again.
_LOOSE_VALUE = re.compile(
    r"(?m)^([^:\n]+:[ \t]+)((?![|>'\"\s])(?:[^\n]*?:[ \t]|[\[{@`])[^\n]*?)([ \t]+#.*)?\r?$"
)


@dataclass
class Offers:
    reach: dict[str, Reach] = field(default_factory=dict)
    listings: dict[str, str] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)


class _Unloaded(Exception):
    def __init__(self, cause: Cause, why: str, remedy: str) -> None:
        self.cause, self.why, self.remedy = cause, why, remedy


def read_offers(setup: SetUp, names: Mapping[str, str]) -> Offers:
    """`names` gives the file behind each name in the set-up's own places."""
    offers, failed = Offers(), {}
    for name, file in sorted(names.items()):
        place = SKILL.fullmatch(name) or SUB_AGENT.fullmatch(name)
        if not place or file in offers.reach:
            continue
        try:
            if (place["home"] or "") not in setup.scope.chain:
                why = "only sessions that start in its folder get it"
                raise _Unloaded("below-the-project", why, "Move it up to the project's folder.")
            if place.re is SKILL:
                _offer_skill(setup, name, file, place["folders"], offers)
            else:
                _offer_sub_agent(setup, file, offers)
        except _Unloaded as unloaded:
            failed[file] = unloaded
    for file, one in failed.items():
        if file not in offers.reach:  # It may load under another of its names.
            offers.reach[file] = Reach("never", one.why)
            offers.faults.append(Fault(file, one.cause, f"never loads: {one.why}. {one.remedy}"))
    return offers


def declared_name(setup: SetUp, file: str) -> str | None:
    """Returns the name that a skill or a sub-agent gives itself."""
    try:
        read = parse if file.endswith(".toml") else _front_matter
        return _line(read(setup.text(file)).get("name")) or None
    except (_Unloaded, ValueError):
        return None


def _offer_skill(setup: SetUp, name: str, file: str, folders: str, offers: Offers) -> None:
    if name in setup.links or (file != name and _is_linked_alone(setup, file, name)):
        raise _Unloaded("misplaced", "Codex follows no link to a file", "Link the whole folder.")
    if "/." in f"/{folders}" or folders.count("/") > _DEEPEST:
        why = "Codex does not look in hidden or deeply nested folders"
        raise _Unloaded("misplaced", why, "Move it to .agents/skills/NAME/SKILL.md.")
    values = _front_matter(setup.saved_text(file))
    title = _line(values.get("name")) or posixpath.basename(posixpath.dirname(file))
    if len(title) > _LONGEST_NAME:
        why = f"its name has more than {_LONGEST_NAME} characters"
        raise _Unloaded("front-matter-broken", why, "Shorten it.")
    if not (description := _line(values.get("description"))):
        raise _Unloaded("no-description", "it has no description", "Add one to its front matter.")
    if _is_only_for_prompts(setup, name):
        offers.reach[file] = Reach("asked", f"when a prompt has ${title}", commands=(f"${title}",))
        return
    if len(description) > _LONGEST_DESCRIPTION:
        description = description[: _LONGEST_DESCRIPTION - 3]
        said = f"loses its description after {_LONGEST_DESCRIPTION:,} characters. Shorten it."
        offers.faults.append(Fault(file, "description-cut", said))
    offers.reach[file], offers.listings[file] = AT_START, f"- {title}: {description}"


def _is_linked_alone(setup: SetUp, file: str, name: str) -> bool:
    return posixpath.join(setup.behind_links(posixpath.dirname(name)), "SKILL.md") != file


def _is_only_for_prompts(setup: SetUp, name: str) -> bool:
    file = setup.find(posixpath.join(posixpath.dirname(name), "agents/openai.yaml"))
    policy = (_mapping(setup.text(file)) or {}).get("policy") if file else None
    return isinstance(policy, dict) and policy.get("allow_implicit_invocation") == "false"


def _offer_sub_agent(setup: SetUp, file: str, offers: Offers) -> None:
    try:
        values = parse(setup.text(file))
    except ValueError as cause:
        raise _Unloaded("front-matter-broken", f"it is no TOML ({cause})", "Correct it.") from None
    for key in ("name", "description", "developer_instructions"):
        if not _line(values.get(key)):
            lack: Cause = "no-name" if key == "name" else "no-description"
            raise _Unloaded(lack, f"it has no {key}", "Add that key.")
    offers.reach[file] = AT_START
    offers.listings[file] = f"{values['name'].strip()}: {{\n{values['description'].strip()}"


def _front_matter(text: str) -> dict[str, Any]:
    if text.startswith("\ufeff"):
        why = "it starts with a byte order mark"
        raise _Unloaded("front-matter-misplaced", why, "Save it as UTF-8 without one.")
    if not (found := _FRONT_MATTER.match(text)):
        remedy = "Start it with three lines: ---, `description: …` and ---."
        raise _Unloaded("front-matter-misplaced", "it does not start with front matter", remedy)
    values = _mapping(found[1])
    if values is None:
        values = _mapping(_LOOSE_VALUE.sub(_quoted, found[1]))
    if values is None or any(
        not isinstance(values.get(key, ""), str) for key in ("name", "description")
    ):
        remedy = "Put the name and the description in quotes."
        raise _Unloaded("front-matter-broken", "Codex cannot read its front matter", remedy)
    return values


def _quoted(found: re.Match[str]) -> str:
    value = found[2].strip().replace("'", "''")
    return f"{found[1]}'{value}'"


def _mapping(text: str) -> dict[str, Any] | None:
    """Reads YAML with every scalar as text. It gives None for all but a mapping."""
    try:
        values = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None
    return values if isinstance(values, dict) else None if values else {}


def _line(value: Any) -> str:
    return " ".join(value.split()) if isinstance(value, str) else ""
