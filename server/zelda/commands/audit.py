"""Checks the project's expectations against the sessions that the user already had.

It asks no model, starts nothing but git, and changes no log. It blocks, so a caller with an event
loop gives it a thread.
"""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from zelda import __version__
from zelda.agents.credentials import read_dotenv
from zelda.agents.protocol import Agent
from zelda.agents.registry import agent_named
from zelda.audit import tally
from zelda.audit.instructions import Additions, instructions_of, words_on_line
from zelda.audit.places import Places
from zelda.audit.reading import Cache, Reader
from zelda.audit.summary import Summary, summarise
from zelda.audit.tally import Audit, Instruction, PieceUse
from zelda.blanking import Secrets
from zelda.config.agents import AGENT_NAMES
from zelda.config.discovery import absolute, find_project_file, is_folder, repository_root
from zelda.config.project import load_project
from zelda.errors import Code, ZeldaError
from zelda.git.timeline import Timeline
from zelda.language.drafting.drafts import as_yaml
from zelda.language.drafting.open_lines import by_rule
from zelda.language.setup_files.on_disk import read_setup
from zelda.language.setup_files.repository import Repository
from zelda.setup.pieces import Piece, pieces
from zelda.workspace.places import cache_folder, project_key

_CALLED = ("skill", "agent", "command", "mcp")


def audited_agent(start: Path, name: str | None) -> Agent:
    """Returns the agent of this name, and otherwise the project's."""
    if name not in (None, *AGENT_NAMES):
        remedy = f"Use {' or '.join(AGENT_NAMES)}."
        raise ZeldaError(Code.INVALID_ARGUMENT, f"'{name}' is no agent", remedy)
    if not name and find_project_file(start):
        name = load_project(start).config.execution.agent
    return agent_named(name)


@dataclass(frozen=True)
class SessionLogs:
    files: list[str]
    summary: Summary


class Auditor:
    """Holds one project as it is on disk now. It needs no project file."""

    def __init__(
        self, start: Path, agent: Agent, environ: Mapping[str, str], folder: Path | None = None
    ) -> None:
        """With `folder`, all the logs in it are taken to be this project's."""
        if folder and not is_folder(folder):
            remedy = "Name a folder with session logs, or leave out --sessions."
            raise ZeldaError(Code.FILE_ACCESS_FAILED, f"No such folder: {folder}", remedy)
        self._agent, self._environ, self._given = agent, environ, folder and absolute(folder)
        project = load_project(start) if find_project_file(start) else None
        root = project.root.resolve() if project else repository_root(start.resolve())
        self._repository = repository_root(root)
        self.timeline = Timeline(self._repository)
        within = "/".join(root.relative_to(self._repository).parts)
        checkouts = {root, *(tree / within for tree in self.timeline.worktrees())}
        self._places = Places(root, sorted(checkouts), within)
        self._setup = read_setup(Repository(self._repository), within, {}, agent.layout)
        self._written = (project.config.expect if project else None) or []
        found = instructions_of(self._written, self._setup)
        self.instructions = [one for one in found if not one.expectation.judge]
        self.folder = self._given or agent.logs.folder(environ)

    @cached_property
    def secrets(self) -> Secrets:
        own = self._agent.variables_of(self._setup)
        return Secrets(read_dotenv(self._places.root), self._environ, own)

    def drafts(self) -> str:
        """Returns an `expect` list for the instructions that have no expectation yet, if any."""
        new = [draft.expectation for draft in by_rule(self._setup, self._written)]
        return f"expect:\n{as_yaml(new)}" if new else ""

    def sessions(self) -> list[SessionLogs]:
        """Reads the logs, apart from those that are as the last audit found them."""
        logs, places = self._agent.logs, self._places
        expectations = [one.expectation for one in self.instructions]
        files = logs.files(self.folder, None if self._given else places.checkouts)
        reader = Reader(logs, files, self._cache)
        found = reader.summaries(
            reader.sessions(lambda folder: bool(self._given) or places.holds(folder)),
            lambda session: summarise(session, expectations, places, self.secrets),
        )
        if reader.has_news:
            self._cache.save(self._cache_file)
        return [SessionLogs(*one) for one in found]

    def audit(self, since: datetime | None = None) -> Audit:
        """With `since`, it leaves out the sessions that had ended by then."""
        earliest = f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%S}" if since else ""
        read = [one.summary for one in self.sessions()]
        summaries = [one for one in read if one.id and one.ended >= earliest]
        additions = Additions(self.timeline, self._cache.additions)
        expectations = [
            tally.adherence(number, self._dated(instruction, additions), summaries)
            for number, instruction in enumerate(self.instructions)
        ]
        uses = [
            self._use_of(piece, summaries, additions)
            for piece in pieces(self._setup)
            if piece.kind in _CALLED and piece.reach.when != "never"
        ]
        if additions.asked != self._cache.additions:
            self._cache.additions = additions.asked
            self._cache.save(self._cache_file)
        return Audit(
            self._repository,
            self.folder,
            is_agents_folder=not self._given,
            sessions=len(summaries),
            unreadable=sum(one.unreadable for one in read if not one.id or one.ended >= earliest),
            first=min((one.started for one in summaries), default=None),
            last=max((one.ended for one in summaries), default=None),
            drafted=not self._written,
            expectations=[replace(one, examples=self._shown(one.examples)) for one in expectations],
            for_the_judge=[one.name for one in self._written if one.judge],
            pieces=uses,
            commands=[
                replace(one, examples=self._shown(one.examples))
                for one in tally.failing_commands(summaries)
            ],
        )

    def _shown(self, examples: Sequence[tally.Example]) -> list[tally.Example]:
        """A secret may have become known since an example was cached."""
        return [replace(one, evidence=self.secrets.blank(one.evidence)) for one in examples]

    def _dated(self, instruction: Instruction, additions: Additions) -> Instruction:
        if not instruction.file:
            return instruction
        words = words_on_line(instruction, self._setup)
        return replace(instruction, added=additions.of(instruction.file, words))

    def _use_of(self, piece: Piece, summaries: Sequence[Summary], additions: Additions) -> PieceUse:
        used = tally.sessions_using(self._agent.logs.calls_of(piece, self._setup), summaries)
        words = f'"{piece.name}"' if piece.kind == "mcp" else ""
        if used or not (added := additions.of(piece.file, words)):
            return PieceUse(piece, used)
        return PieceUse(piece, 0, added, sum(one.started >= added.timestamp for one in summaries))

    @cached_property
    def _cache_file(self) -> Path:
        name = f"{project_key(self._places.root)}-{project_key(self.folder)}"
        return cache_folder() / "audits" / name

    @cached_property
    def _cache(self) -> Cache:
        rules = [one.expectation.rule() for one in self.instructions]
        question = os.fsencode(repr((__version__, self._agent.name, rules, self._places)))
        return Cache.load(self._cache_file, hashlib.sha256(question).hexdigest())
