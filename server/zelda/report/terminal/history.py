"""Shows the search of `zelda new --from-history` as it goes."""

import os

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from zelda.report.history import HistoryResult, MadeSuite, Rejection, tests_in_words
from zelda.report.terminal.blocks import indented, plain
from zelda.report.text import one_line

_LINES_SHOWN = 8


class HistoryView:
    """Prints each outcome once. On a terminal, what is under way stays below them."""

    def __init__(self, console: Console) -> None:
        self.latest: HistoryResult | None = None
        self._console = console
        self._live = Live(console=console, transient=True)
        self._shown: set[str] = set()
        self._explained: set[str] = set()

    def update(self, result: HistoryResult) -> None:
        self.latest = result
        outcomes: list[MadeSuite | Rejection] = [one for one in result.suites if one.is_new]
        for one in [*result.rejected, *outcomes]:
            if one.commit not in self._shown:
                self._shown.add(one.commit)
                self._console.print(_made(one) if isinstance(one, MadeSuite) else self._why(one))
        if result.trying and self._console.is_terminal:
            lines = (indented(plain(one_line(subject, 72), "dim")) for subject in result.trying)
            self._live.update(Group(Spinner("dots", plain(f"{result.tally}. Trying:")), *lines))
            self._live.start()

    def close(self) -> None:
        if self._live.is_started:
            self._live.stop()

    def _why(self, one: Rejection) -> Group:
        title = plain(f"{one.commit[:10]} {one_line(one.subject, 58)}")
        parts = [plain(one.reason)]
        # Rejections of one kind mostly share their cause, so one output is enough.
        kind = one.reason.partition(" (")[0]
        if one.output and kind not in self._explained and "pass before" not in kind:
            self._explained.add(kind)
            parts.append(plain("\n".join(one.output.splitlines()[-_LINES_SHOWN:]), "dim"))
        return Group(Text.assemble(("rejected ", "bold yellow"), title), *map(indented, parts))


def _made(one: MadeSuite) -> Group:
    parts: list[RenderableType] = [plain(tests_in_words(one.tests), "dim")] if one.tests else []
    parts += [plain(f"{said.message}. {said.user_message}", "yellow") for said in one.warnings]
    title = Text.assemble(("verified ", "bold green"), plain(os.path.relpath(one.file)))
    return Group(title, *map(indented, parts))
