"""A run as it happens: a line for each event, and on a terminal what is under way."""

from typing import Self

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from zelda.records.events import Event
from zelda.report.terminal import plain, state
from zelda.report.text import one_line

_STYLES = {"step": "dim", "tool_used": "cyan", "agent_said": "", "retry": "yellow"}


class LiveView:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._spinner = Spinner("dots", "Starting")
        self._live = Live(self._spinner, console=console, transient=True, refresh_per_second=8)

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def announce(self, text: str) -> None:
        self._spinner.update(text=plain(text))

    def show(self, event: Event) -> None:
        if event.type == "evaluation_finished":
            said = state(event.text)
        elif event.type in _STYLES:
            said = plain(one_line(event.text, 160), _STYLES[event.type])
            self.announce("Working. Ctrl-C stops the run and keeps what it has.")
        else:
            return
        line = Text.assemble(plain(event.suite or "", "bold"), "  ", said)
        self._console.print(line, no_wrap=True, overflow="ellipsis")
