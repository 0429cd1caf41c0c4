"""How an operation speaks to a person, and the answers that it remembers."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import platformdirs

from zelda.editing.findings import FileFinding
from zelda.errors import Code, ZeldaError
from zelda.workspace.places import project_key


class Dialogue(Protocol):
    def inform(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def point_out(self, warnings: Sequence[FileFinding]) -> None: ...

    async def approve(self, question: str, outlook: Sequence[str]) -> bool:
        """Whether to spend what `outlook` says, which `inform` has had too. Never remembered."""

    async def confirm(self, question: str) -> bool | None:
        """None where nobody is asked: without a terminal, or with --yes."""


@dataclass(frozen=True)
class Question:
    text: str
    subject: str
    """What a yes is remembered for. When it changes, the question is asked again."""
    remedy: str


async def require_consent(question: Question, project_root: Path, dialogue: Dialogue) -> None:
    # Not under the project: a repository must not be able to bring its own consent.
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
