"""Finds Claude Code's logs, which lie in one folder for each place where sessions began."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from zelda.agents.claude_code.logs.conversation import read_session
from zelda.agents.claude_code.logs.lines import lines_of
from zelda.agents.claude_code.program import ClaudeCodeProgram
from zelda.agents.claude_code.usage import calls_of
from zelda.agents.credentials import Credentials
from zelda.agents.logs import LogHead
from zelda.config.discovery import files_in
from zelda.process import Command

_LONGEST_NAME = 200  # Claude Code cuts a longer name, and adds a hash.
_DEMO_SECONDS = 120


class ClaudeCodeLogs:
    read = staticmethod(read_session)
    calls_of = staticmethod(calls_of)

    def folder(self, environ: Mapping[str, str]) -> Path:
        return Path(environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"

    def files(self, folder: Path, begun_in: Sequence[Path] | None = None) -> Iterator[str]:
        starts = [folder]
        if begun_in is not None:
            names = tuple(_name_of(place)[:_LONGEST_NAME] for place in begun_in)
            starts = [one for one in files_in(folder) if one.name.startswith(names)]
        for parent, _, files in (entry for start in starts for entry in os.walk(start)):
            yield from (f"{parent}{os.sep}{name}" for name in files if name.endswith(".jsonl"))

    def head(self, file: str) -> LogHead:
        written = ""
        for line in lines_of(file, set()):
            written = written or line.timestamp
            if line.session_id and line.cwd:
                return LogHead(tuple(line.marks), line.cwd, written)
        return LogHead()

    def resume_command(self, session: str) -> list[str]:
        return ["claude", "--resume", session]

    def demo_command(self, prompt: str, cwd: Path, home: Path, scripted: Credentials) -> Command:
        program = str(ClaudeCodeProgram().on_host())
        env = scripted.withheld_from(os.environ) | dict(scripted.agent.variables)
        env |= {
            "HOME": str(home),
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        options = ["--print", "--setting-sources", "project", "--allowedTools", "Bash,Read,Edit"]
        return Command([program, *options], cwd, env, prompt.encode(), _DEMO_SECONDS)


def _name_of(place: Path) -> str:
    """JavaScript replaces each half of a character beyond the first 65,536."""
    path = unicodedata.normalize("NFC", str(place))
    return re.sub(r"[^A-Za-z0-9]", lambda sign: "--" if sign[0] > "\uffff" else "-", path)
