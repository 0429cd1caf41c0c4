"""Show warnings and ask questions on the terminal."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from zelda.cli.output import console
from zelda.language.findings.collect import FileFinding
from zelda.report.terminal.blocks import plain
from zelda.report.terminal.findings import print_findings


class TerminalDialogue:
    def __init__(self, *, yes: bool) -> None:
        self.console = console(stderr=True)
        self._asks = not yes and sys.stdin.isatty() and sys.stderr.isatty()

    def inform(self, text: str) -> None:
        self.console.print(plain(text, "dim"))

    def warn(self, text: str) -> None:
        self.console.print(plain(text, "yellow"), soft_wrap=True)

    def point_out(self, warnings: Sequence[FileFinding]) -> None:
        print_findings(self.console, warnings, Path.cwd())

    async def approve(self, question: str, outlook: Sequence[str]) -> bool:
        return self.ask(question) is not False

    async def quote(self, question: str, estimate: Sequence[str], *, small: bool = False) -> bool:
        return True

    async def confirm(self, question: str) -> bool | None:
        self.console.print(plain(question))
        if not self._asks:
            self.inform("Going ahead without asking.")
        return self.ask("Go on? A yes is remembered for this project.")

    def ask(self, prompt: str) -> bool | None:
        """Give the answer, or None where nobody can be asked."""
        if not self._asks:
            return None
        # asyncio's own handler would let the first Ctrl-C pass while we wait for a line.
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            self.console.print(plain(f"{prompt} [y/N] ", "bold"), end="")
            return sys.stdin.readline().strip().lower() in ("y", "yes")
        finally:
            signal.signal(signal.SIGINT, handler)
