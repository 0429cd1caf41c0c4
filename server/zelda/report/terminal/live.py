"""Shows a run as it happens: a line for what has ended, and on a terminal what is under way."""

import threading
import time
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from zelda.records.events import Event
from zelda.report import figures
from zelda.report.terminal.blocks import plain, state
from zelda.report.text import one_line
from zelda.runs.forecast import forecast
from zelda.runs.status import Run

_STYLES = {"step": "dim", "tool_used": "cyan", "agent_said": "", "retry": "yellow"}
_ENDINGS_WITHOUT_WORK = ("cancelled", "error")
_MOST_ACTIVE = 12


class LiveView:
    def __init__(self, console: Console, run: Run, *, everything: bool = False) -> None:
        """A run of one evaluation shows every step. A larger one does so only with `everything`."""
        self.note = ""
        self._console = console
        self._scripted = run.scripted
        self._single = len(run.evaluations) == 1
        self._everything = everything or self._single
        self._labels = {
            e.id: e.suite if self._single else figures.label(e) for e in run.evaluations
        }
        self._costs = {e.id: e.cost_usd for e in run.evaluations}
        self._cost_unknown = any(e.cost_unknown for e in run.evaluations)
        self._ended = {e.id for e in run.evaluations if not e.unfinished and not everything}
        self._evaluations = run.evaluations
        self._done = {e.id for e in run.evaluations if e.status == "done" and not everything}
        self._ended_before = len(self._ended)
        self._forecast = self._say_forecast()
        self._since = time.monotonic()
        self._warned: set[str] = set()
        self._active: dict[str, Text] = {}
        self._lock = threading.Lock()  # rich draws from a thread of its own.
        self._live = Live(console=console, transient=True, get_renderable=self._render)

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def take_up(self, run: Run) -> None:
        """Learns of the evaluations that the run has gained. Their events are still to come."""
        with self._lock:
            self._labels |= {e.id: figures.label(e) for e in run.evaluations}
            self._costs = {e.id: 0.0 for e in run.evaluations} | self._costs
            self._evaluations = run.evaluations

    def show(self, event: Event) -> None:
        if event.type == "stage_started":
            self._console.print(plain(event.text))
        if event.type == "stopped_early":
            with self._lock:
                self._labels = {id: self._labels[id] for id in self._labels if id in self._ended}
            self._console.print(plain(event.text))
        id = event.task_id or ""
        if id not in self._labels:
            return
        if event.type == "warning":
            # A single evaluation's result, which is printed next, repeats its warnings.
            if event.text not in self._warned and not self._single:
                self._warned.add(event.text)
                self._console.print(plain(event.text, "yellow"))
            return
        said = plain(one_line(event.text, 160), _STYLES.get(event.type, ""))
        never_began = id not in self._active and event.text in _ENDINGS_WITHOUT_WORK
        with self._lock:
            if event.type == "evaluation_finished":
                self._active.pop(id, None)
                self._ended.add(id)
                self._costs[id] = event.cost_usd or 0
                self._cost_unknown |= event.cost_unknown
                if event.text not in _ENDINGS_WITHOUT_WORK:
                    self._done.add(id)
                self._forecast = self._say_forecast()
                count = "" if self._single else f"  {len(self._ended)}/{len(self._labels)}"
                if not self._console.is_terminal:  # On a terminal, the bar has it.
                    count += self._forecast
                said = Text.assemble(state(event.text), (count, "dim"))
            else:
                self._ended.discard(id)
                self._active[id] = said
        notable = event.type in ("evaluation_finished", "retry") and not never_began
        if event.text and (self._everything or notable):
            line = Text.assemble(plain(self._labels[id], "bold"), "  ", said)
            self._console.print(line, no_wrap=True, overflow="ellipsis")

    def _say_forecast(self) -> str:
        if self._scripted or self._cost_unknown:
            return ""
        left = self._labels.keys() - self._ended
        return figures.forecast(forecast(self._evaluations, self._costs, self._done, left))

    def _render(self) -> RenderableType:
        with self._lock:
            active, ended = list(self._active.items()), len(self._ended)
            cost = figures.cost(sum(self._costs.values()), self._scripted, self._cost_unknown)
        total, elapsed = len(self._labels), (time.monotonic() - self._since) * 1000
        time_said = figures.duration(elapsed)
        if (new := ended - self._ended_before) > 0 and ended < total:
            time_said = f"about {figures.duration(round(elapsed / new * (total - ended), -3))} left"
        bar = Table.grid(padding=(0, 2))
        bar.add_row(
            ProgressBar(None if self._single else total, ended, width=24),
            plain(f"{ended}/{total}, {time_said}, {cost}{self._forecast}"),
            plain(self.note, "dim"),
        )
        lines = [
            Text.assemble(
                "  ", plain(self._labels[id]), "  ", said, no_wrap=True, overflow="ellipsis"
            )
            for id, said in active[: 0 if self._single else _MOST_ACTIVE]
        ]
        return Group(bar, *lines)
