"""Finds out which tests passed, one by one, from a JUnit report or from a runner's output."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

from zelda.grading.checks.output_lines import LineRules

Ending = Literal["passed", "failed", "skipped"]
_MOST_CASES = 200_000
_Found = re.Match[str]
_SIMPLE_CALL = re.compile(
    r"""(?:cd [\w@./-]+ && )?(?:\w+=(?:[^\s'"]|'[^']*')* )*"""
    r"(?:npx (?:--?[\w-]+ )*|pnpm (?:exec )?|yarn (?:run )?|\S*/)?(jest|vitest(?: run)?)(?= |\Z)"
)
_MARKED_LINE = r" *([✔✖﹣✓✕√○✎]) (?:skipped |todo )?(.*?)(?: \([\d.]+ ?m?s\))?( # .*)?$"
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(["PASSED", "XPASS", "PASS", "ok", "✔", "✓", "√"], "passed"),
    **dict.fromkeys(["FAILED", "ERROR", "FAIL", "not ok", "✖", "✕", "×"], "failed"),
}


@dataclass(frozen=True)
class Case:
    name: str
    """This is the test's own name, with any parameters but without its class or group."""
    ending: Ending
    place: str = ""
    """This is its file, module or class, where the runner says."""

    @property
    def bare_name(self) -> str:
        """Returns the name without pytest's parameters, which may differ from run to run."""
        return re.sub(r"^(test\w*)\[.*", r"\1", self.name)

    @property
    def id(self) -> str:
        """Returns the name under which a suite lists the test."""
        return "::".join(filter(None, [self.place, self.bare_name]))


def asking_for_names(command: str, test_files: Iterable[str]) -> str:
    """Returns a POSIX command that runs the same tests, and prints the name of each.

    A command with a pipe stays as it is, because it may depend on what the runner prints.
    """
    if re.search(r"(?<!\|)\|(?!\|)|\$\(|`|\bgrep\b", command):
        return command
    if (call := _SIMPLE_CALL.match(command)) and not re.search("reporter|verbose", command):
        option = "--verbose" if call[1] == "jest" else "--reporter=verbose"
        if call[1] == "vitest":  # Its sub-command, if any, has to come first.
            return command
        return f"{call[0]} {option}{command[call.end() :]}"
    files = list(test_files)
    if any(path.endswith(".py") for path in files):
        command = f'export PYTEST_ADDOPTS="-rpsxXfE $PYTEST_ADDOPTS"; {command}'
    if any(path.endswith("_test.go") for path in files):
        command = f'export GOFLAGS="$(go env GOFLAGS 2>/dev/null) -v"; {command}'
    return command


def junit_cases(report: bytes) -> list[Case]:
    """Returns the cases of a report that is known to be well-formed."""
    cases = []
    for case in ElementTree.fromstring(report).iter("testcase"):
        ending: Ending = "passed"
        if case.find("failure") is not None or case.find("error") is not None:
            ending = "failed"
        elif case.find("skipped") is not None:
            ending = "skipped"
        name = case.get("name", "").rpartition(" > ")[2].strip()
        cases.append(Case(name, ending, case.get("file") or case.get("classname", "")))
    return cases


class NamedOutput:
    """Reads the lines in which pytest, node, jest, vitest, mocha, go and cargo name a test."""

    def __init__(self) -> None:
        self._cases: list[Case] = []
        self._repeating = False
        self._lines = LineRules(
            {
                r"(PASSED|FAILED|ERROR|XFAIL|XPASS) (\S+?\.\w+)(?:::(.*)| - .*)?$": self._pytest,
                r"SKIPPED \[\d+\] (\S+?\.py):": lambda found: self._add("", "SKIP", found[1]),
                r" *(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?$": self._tap,
                r"✖ failing tests:$": self._repeats_start,
                r"ℹ tests \d+$": self._repeats_end,
                r" +([✓×↓]) (?:\|\S+\| )?(\S+) > (.*?)(?: \d+ms| \[.*\])?$": self._vitest,
                _MARKED_LINE: self._mark,
                r"--- (PASS|FAIL|SKIP): (\S+) \(": lambda found: self._add(found[2], found[1]),
                r" +--- (PASS|FAIL|SKIP): (\S+) \(": lambda found: self._add(found[2], found[1]),
                r"test (.*?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)": self._cargo,
            }
        )
        self.add = self._lines.add

    def finish(self) -> list[Case]:
        self._lines.finish()
        return self._cases

    def _add(self, name: str, word: str, place: str = "") -> None:
        if len(self._cases) < _MOST_CASES:
            self._cases.append(Case(name, _ENDINGS.get(word, "skipped"), place))

    def _pytest(self, found: _Found) -> None:
        test = re.match(r"((?:\w+::)*)([^\s\[]*(?:\[.*?\](?= |$))?)", found[3] or "")
        assert test
        self._add(test[2], found[1], f"{found[2]}::{test[1]}".rstrip(":"))

    def _tap(self, found: _Found) -> None:
        self._add(re.sub(r"\\(.)", r"\1", found[2]), "SKIP" if found[3] else found[1])

    def _vitest(self, found: _Found) -> None:
        self._add(found[3].rpartition(" > ")[2], found[1], found[2])

    def _mark(self, found: _Found) -> None:
        # Node lists its failures a second time, and vitest sums up a file with the same mark.
        if (self._repeating and found[1] == "✖") or re.search(r" \(\d+ tests?\b", found[2]):
            return
        self._add(found[2], "SKIP" if found[3] else found[1])

    def _repeats_start(self, _: _Found) -> None:
        self._repeating = True

    def _repeats_end(self, _: _Found) -> None:
        self._repeating = False

    def _cargo(self, found: _Found) -> None:
        module, _, name = re.sub(r" \(line \d+\)", "", found[1]).rpartition("::")
        self._add(name, found[2], module)
