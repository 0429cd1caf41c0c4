"""Reads from a Claude Code transcript which pieces of the set-up were loaded and used."""

from collections import Counter
from collections.abc import Callable, Sequence

from zelda.agents.claude_code.loading.front_matter import front_matter
from zelda.agents.claude_code.loading.globs import triggers
from zelda.agents.claude_code.tools import actions_in
from zelda.records.actions import Action
from zelda.records.transcript import Transcript
from zelda.setup.files import SetUp
from zelda.setup.pieces import Piece, pieces
from zelda.setup.usage import INSTRUCTIONS, Usage


def usage_in(
    transcript: Transcript, setup: SetUp, prompt: str, changed: Sequence[str]
) -> list[Usage]:
    """A transcript does not tell of hooks and plugins, nor of what can never reach the model."""
    used = [action for action in actions_in(transcript) if action.helper]
    known = [
        piece
        for piece in pieces(setup)
        if piece.kind not in ("file", "hook", "plugin") and piece.reach.when != "never"
    ]
    preloaded: Counter[str] = Counter()
    for agent in (piece for piece in known if piece.kind == "agent"):
        for name in front_matter(setup.text(agent.file)).items("skills"):
            preloaded[name] += _uses(agent, setup, used, prompt)
    usages = []
    for piece in known:
        uses = _uses(piece, setup, used, prompt)
        if piece.kind in ("skill", "command") and piece.reach.unprompted:
            uses += sum(preloaded[name] for name in names_of(piece, setup))
        usages.append(Usage(piece, uses > 0 or _loaded(piece, setup, transcript, changed), uses))
    return usages


def calls_of(piece: Piece, setup: SetUp) -> Callable[[str, str], bool]:
    """A skill is also used by the call of a sub-agent that is given it from the start."""
    if piece.kind == "mcp":
        return lambda helper, subject: helper == "mcp" and subject.startswith(_prefix(piece))
    names = names_of(piece, setup)
    calls = {("agent" if piece.kind == "agent" else "skill", name) for name in names}
    for file in setup.reading.listings if piece.kind != "agent" else ():
        keys = front_matter(setup.text(setup.find(file) or piece.file))
        if names.intersection(keys.items("skills")):
            calls.add(("agent", keys.text("name") or ""))
    return lambda helper, subject: (helper, subject) in calls


def _prefix(server: Piece) -> str:
    return "".join(c if c.isalnum() or c in "_-" else "_" for c in server.name) + "__"


def _uses(piece: Piece, setup: SetUp, used: Sequence[Action], prompt: str) -> int:
    if piece.kind in INSTRUCTIONS:
        return 0
    if piece.kind == "mcp":
        return sum(one.helper == "mcp" and one.subject.startswith(_prefix(piece)) for one in used)
    helper, names = "agent" if piece.kind == "agent" else "skill", names_of(piece, setup)
    calls = [one.call for one in used if one.helper == helper and one.subject in names]
    by_prompt = helper == "skill" and any(prompt.split()[:1] == [f"/{name}"] for name in names)
    return by_prompt + sum(not call.is_error for call in calls if call)


def names_of(piece: Piece, setup: SetUp) -> set[str]:
    if piece.kind == "mcp":
        return {piece.name}
    declared = front_matter(setup.text(piece.file)).text("name") or piece.name
    if piece.kind == "agent":
        return {declared}
    return {piece.name, piece.name.removesuffix("/SKILL").replace("/", ":"), declared}


def _loaded(piece: Piece, setup: SetUp, transcript: Transcript, changed: Sequence[str]) -> bool:
    loaded, reach = transcript.loaded, piece.reach
    if piece.kind == "mcp":
        return piece.name in loaded.mcp_servers
    if piece.kind == "agent":
        return not names_of(piece, setup).isdisjoint(loaded.agents)
    if piece.kind in INSTRUCTIONS and set(setup.aliases(piece.file)) & set(loaded.instructions):
        return True
    if reach.when == "later":
        # Claude Code loads a rule with `paths:` on reading a file, not when a command writes one.
        # The rule was still meant for that work, so the judge is asked about it.
        is_held_back = reach.globs or piece.kind == "skill"
        return bool(is_held_back) and any(triggers(reach, path) for path in changed)
    if piece.kind in INSTRUCTIONS or reach.when != "start":
        return False
    # Claude Code lists what a person can call, which is not all that the model is offered.
    is_unlisted = front_matter(setup.text(piece.file)).flag("user-invocable") is False
    return is_unlisted or not names_of(piece, setup).isdisjoint(loaded.skills + loaded.commands)
