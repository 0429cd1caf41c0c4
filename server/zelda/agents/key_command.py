"""Gets the key from a command of the project's, afresh for each session.

The command runs on this machine whatever the backend, because what it reads from (a vault's login,
a keychain) is not in a container. So Zelda also learns each key, and can blank it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from zelda.blanking import Secrets
from zelda.errors import Code, ZeldaError
from zelda.process import execute, shell_command

PLACEHOLDER = "<the key that the command prints>"
_SECONDS = 120


@dataclass(frozen=True)
class KeyCommand:
    name: str
    """This is what the agent's settings call it."""
    script: str
    env: Mapping[str, str] = field(repr=False)
    folder: Path | None = None
    """Only the machine of the person who was asked has one. Elsewhere the command never runs."""

    def require_folder(self) -> Path:
        if self.folder is None:
            raise ZeldaError(
                Code.API_KEY_MISSING,
                f"The project's {self.name} runs only on the machine that starts a run",
                "Give this machine a key in its environment.",
            )
        return self.folder

    async def fill(self, variables: Mapping[str, str], secrets: Secrets) -> dict[str, str]:
        """Puts a new key in each placeholder's place, and adds it to the `secrets`."""
        command = shell_command(self.script, self.env, cwd=self.require_folder(), timeout=_SECONDS)
        done = await execute(command)
        key = done.text.strip()
        if done.ok and re.fullmatch(r"[ -~]+", key):
            secrets.add_key(self.name, key)
            return {k: key if v == PLACEHOLDER else v for k, v in variables.items()}
        # Its standard output is never quoted, since a key may be a part of it.
        if done.timed_out:
            cause = f"it did not end within {_SECONDS} seconds"
        elif done.ok:
            cause = "it must print the key on one line, and nothing else"
        else:
            cause = secrets.blank(done.stderr).strip()[-300:] or f"exit code {done.exit_code}"
        raise ZeldaError(
            Code.API_KEY_MISSING,
            f"The project's {self.name} gave no key: {cause}",
            "Make it work in the project's folder without asking for input, then `zelda resume`. "
            "A key in your environment is used in its place.",
        )
