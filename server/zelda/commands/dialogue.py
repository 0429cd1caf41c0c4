"""Defines how a command speaks to a person, and remembers the consent that they gave."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import platformdirs

from zelda.errors import Code, ZeldaError
from zelda.language.findings.collect import FileFinding
from zelda.workspace.places import project_key


class Dialogue(Protocol):
    def inform(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def point_out(self, warnings: Sequence[FileFinding]) -> None: ...

    async def approve(self, question: str, estimate: Sequence[str]) -> bool:
        """Asks whether to spend what `estimate` says. The answer is never remembered.

        The same lines have already been passed to `inform`.
        """

    async def quote(self, question: str, estimate: Sequence[str], *, small: bool = False) -> bool:
        """Gives the price of a run that a typed command starts unasked. A click gets to see it.

        A `small` run is a single new evaluation, which need not wait for a yes.
        """

    async def confirm(self, question: str) -> bool | None:
        """Asks a yes-or-no question. Returns None unasked without a terminal, or with --yes."""


@dataclass(frozen=True)
class Question:
    text: str
    subject: str
    """A yes is remembered for this text. When it changes, the question is asked again."""
    remedy: str


async def require_consent(question: Question, project_root: Path, dialogue: Dialogue) -> None:
    # Consent is kept outside the project, so that a repository cannot bring its own.
    folder = platformdirs.user_state_path("zelda") / "consent" / project_key(project_root)
    given = folder / hashlib.sha256(question.subject.encode()).hexdigest()
    if given.exists():
        return
    answer = await dialogue.confirm(question.text)
    if answer is False:
        raise ZeldaError(Code.DECLINED, "Nothing was run", question.remedy)
    if answer:
        folder.mkdir(parents=True, exist_ok=True)
        given.touch()
