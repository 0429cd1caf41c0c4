"""All that the agent left. With it, grading can be repeated."""

from dataclasses import dataclass

from zelda.metrics.usage import Usage, usage
from zelda.records.transcript import Transcript
from zelda.setup.files import SetUp
from zelda.setup.pieces import pieces
from zelda.workspace.patch import read_patch


@dataclass(frozen=True)
class Work:
    transcript: Transcript
    patch: bytes

    def usage(self, setup: SetUp, prompt: str) -> list[Usage]:
        changed = (change.path for change in read_patch(self.patch))
        return usage(setup, pieces(setup), self.transcript, prompt, changed)
