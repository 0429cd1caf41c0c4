"""Counts the errors and warnings of eslint, tsc, ruff, flake8, mypy and any `file:line:` output."""

import re

from zelda.grading.checks.output_lines import LineRules

_FILE = r"(?:[A-Za-z]:)?[^\s:(|][^:(|\n]*\.\w+"
_WARNING = re.compile(r"(?i)warn(?:ing)?\b|[WC]\d{3}")


class LinterOutput:
    def __init__(self) -> None:
        self._errors = self._warnings = 0
        self._heading = ""
        self._lines = LineRules(
            {
                r" +\d+:\d+ +(error|warning) ": self._one,
                r"(?:error|warning)(?:\[[\w:-]+\])?: |[A-Z]+\d+ |[a-z]+(?:-[a-z]+)+: ": self._heads,
                r" *--> \S.*:\d+:\d+$": self._place_under_heading,
                rf"{_FILE}\(\d+,\d+\): (.*)": self._one,
                rf"{_FILE}:\d+(?::\d+)?(?:: | - )(.*)": self._one,
            }
        )
        self.add = self._lines.add

    def finish(self) -> tuple[int, int]:
        self._lines.finish()
        return self._errors, self._warnings

    def _one(self, found: re.Match[str]) -> None:
        self._count(found[1])

    def _heads(self, found: re.Match[str]) -> None:
        """ruff and cargo name the fault on one line, and its place on the next."""
        self._heading = found[0]

    def _place_under_heading(self, _: re.Match[str]) -> None:
        if self._heading:
            self._count(self._heading)
        self._heading = ""

    def _count(self, said: str) -> None:
        if _WARNING.match(said):
            self._warnings += 1
        elif not said.startswith(("note:", "info:", "help:")):
            self._errors += 1
