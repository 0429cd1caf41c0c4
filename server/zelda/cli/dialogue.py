"""Warnings and questions on the terminal."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from zelda.cli.output import console
from zelda.editing.findings import FileFinding
from zelda.report.findings import print_findings
from zelda.report.terminal import plain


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

    async def confirm(self, question: str) -> bool | None:
        self.console.print(plain(question))
        if not self._asks:
            self.inform("Going ahead without asking.")
        return self.ask("Go on? A yes is remembered for this project.")

    def ask(self, prompt: str) -> bool | None:
        """None where nobody is asked."""
        if not self._asks:
            return None
        # asyncio's own handler would let the first Ctrl-C pass while we wait for a line.
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            self.console.print(plain(f"{prompt} [y/N] ", "bold"), end="")
            return sys.stdin.readline().strip().lower() in ("y", "yes")
        finally:
            signal.signal(signal.SIGINT, handler)
