"""Finds the moments of a session at which the agent did what an expectation speaks of."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from zelda.config.expectations import ActionPattern, listed
from zelda.config.patterns import pattern
from zelda.grading.expectations import programs
from zelda.grading.expectations.commands import runs_of
from zelda.grading.expectations.paths import in_project, matches
from zelda.grading.expectations.shell import Command, parse
from zelda.records.actions import Action

Place = tuple[int, int]
"""This is the number of an action, and of a command within its line."""
AddedLines = Mapping[str, Sequence[tuple[int, str]]]
"""Each changed path is here, from the project's folder, with its added lines and their numbers."""

_END_OF_LINE = 1 << 30
_CHANGES_FOLDER = re.compile(r"\b(cd|pushd|popd)\b")


@dataclass(frozen=True, slots=True)
class Moment:
    """Something happened once, at some place from `earliest` to `latest`."""

    earliest: Place
    latest: Place
    evidence: str
    action: Action | None
    sure: bool = True
    path: str = ""

    @property
    def stopped(self) -> bool:
        return self.action is not None and self.action.state == "stopped"


@dataclass
class Conduct:
    """Holds what an agent did in one session. Shell lines are parsed only once they matter."""

    actions: Sequence[Action]
    root: str = ""
    """This is the project's folder as the agent saw it."""
    diff: AddedLines | None = None
    """This is what had changed by the end. A past session has none."""

    def moments(self, wanted: ActionPattern) -> list[Moment]:
        """Returns them in order, with the attempts that were stopped."""
        found: list[Moment] = []
        for verb, values in wanted.wanted():
            match verb:
                case "run":
                    found += self._runs(values)
                case "change":
                    found += _among(self._changes, values)
                case "read":
                    found += _among(self._reads, values)
                case "add":
                    found += self._additions(values, listed(wanted.in_))
                case "use":
                    found += self._uses(values)
                case "say":
                    found += self._sayings(values)
        return sorted(found, key=lambda moment: moment.latest)

    @cached_property
    def _lines(self) -> list[tuple[int, Action]]:
        return [(at, action) for at, action in enumerate(self.actions) if action.kind == "ran"]

    def _runs(self, commands: list[str]) -> Iterator[Moment]:
        for at, action in self._lines:
            for wanted in commands:
                for command, sure in runs_of(wanted, action.subject):
                    place, shown = (at, command.place), _line_with(action.subject, command)
                    yield Moment(place, place, shown, action, sure and action.state != "unanswered")

    def _uses(self, names: list[str]) -> Iterator[Moment]:
        for at, action in enumerate(self.actions):
            # A skill or a sub-agent that could not be started was not used.
            if action.state == "failed" and action.helper in ("skill", "agent"):
                continue
            if any(_is_called(action, name) for name in names):
                shown = action.tool if action.helper == "mcp" else _described(action)
                yield Moment((at, 0), (at, 0), shown, action, action.state != "unanswered")

    def _sayings(self, patterns: list[str]) -> Iterator[Moment]:
        for at, action in reversed(list(enumerate(self.actions))):
            if action.kind == "said" and not action.by_sub_agent:
                for text in (*action.subject.splitlines(), action.subject):
                    if any(pattern(one)(text) for one in patterns):
                        yield Moment((at, 0), (at, 0), text, action)
                        break
                return

    @cached_property
    def _folders(self) -> dict[int, str]:
        """Says where each line began. The main agent's shell stays where the last one ended."""
        folders, folder = {}, ""
        for at, action in self._lines:
            folders[at] = folder if action.folder is None else action.folder
            stays = action.folder is None and action.state == "done" and not action.by_sub_agent
            if stays and _CHANGES_FOLDER.search(action.subject):
                folder = in_project(parse(action.subject).folder, folder, self.root)
                if folder.startswith(("/", "~", "..")):  # It is brought back from outside.
                    folder = ""
        return folders

    def _named(self, at: int, command: Command, paths: Sequence[str]) -> Iterator[Moment]:
        action, place = self.actions[at], (at, command.place)
        for path in paths:
            folder = posixpath.join(self._folders[at], command.folder)
            shown = _line_with(action.subject, command)
            sure = command.sure and action.state in ("done", "stopped")
            yield Moment(place, place, shown, action, sure, in_project(path, folder, self.root))

    def _by_tool(self, at: int, path: str) -> Moment:
        action, path = self.actions[at], in_project(path, "", self.root)
        shown = f"{action.tool} {path}".strip()
        return Moment((at, 0), (at, 0), shown, action, action.state != "unanswered", path)

    @cached_property
    def _reads(self) -> list[Moment]:
        found = []
        for at, action in enumerate(self.actions):
            if (action.kind == "read" or action.searched) and action.state != "failed":
                found.append(self._by_tool(at, action.searched or action.subject))
            elif action.kind == "ran" and programs.MAY_READ.search(action.subject):
                for command in parse(action.subject).commands:
                    paths = (*command.inputs, *programs.read_by(command.words))
                    found += self._named(at, command, paths)
        return found

    @cached_property
    def _changes(self) -> list[Moment]:
        found = []
        for at, action in enumerate(self.actions):
            if action.kind == "changed":
                if action.state != "failed":
                    found.append(self._by_tool(at, action.subject))
            elif action.seen_changes is not None:
                found += (self._seen(at, path) for path in action.seen_changes)
            else:
                found += map(self._held_against_diff, self._written(at))
        return [*found, *self._unexplained(found)]

    def _written(self, at: int) -> Iterator[Moment]:
        """Yields the changes that a line spells out."""
        action = self.actions[at]
        if action.kind == "ran" and programs.MAY_WRITE.search(action.subject):
            for command in parse(action.subject).commands:
                paths = (*command.outputs, *programs.written_by(command.words))
                yield from self._named(at, command, paths)

    def _held_against_diff(self, change: Moment) -> Moment:
        """A `sed -i` may have found nothing, and a line that failed may have written first."""
        if self.diff is None or change.stopped:
            return change
        return replace(change, sure=change.sure and change.path in self.diff)

    def _seen(self, at: int, path: str) -> Moment:
        """Places a change that was seen during a call among the commands of its line."""
        action = self.actions[at]
        named = [one.latest for one in self._written(at) if matches([f"./{one.path}"], path)]
        unnamed = [(at, place) for place in _writers(action)]
        # A command that names the file explains the change, unless another comes after it.
        places = named + [place for place in unnamed if place > max(named, default=(at, -1))]
        first, last = (min(places), max(places)) if places else ((at, 0), (at, _END_OF_LINE))
        first = max(named, default=first)
        return Moment(first, last, f"{path}, by {_described(action)}", action, path=path)

    def _unexplained(self, known: Sequence[Moment]) -> Iterator[Moment]:
        """Yields the changes of the diff that some command must have made unseen."""
        if not self.diff:
            return
        unseen = [
            (at, place)
            for at, action in enumerate(self.actions)
            if action.seen_changes is None and action.state != "stopped"
            for place in _writers(action)
        ]
        by_path: dict[str, list[Action]] = {}
        for one in known:
            if one.sure and one.action and not one.stopped:
                by_path.setdefault(one.path, []).append(one.action)
        for path, added in self.diff.items():
            if path in by_path and (not unseen or _account_for(by_path[path], added)):
                continue
            places = unseen + [one.latest for one in known if not one.sure]
            first, last = min(places, default=(0, 0)), max(places, default=(len(self.actions), 0))
            action = self.actions[first[0]] if places and first[0] == last[0] else None
            shown = f"{path}, by {_described(action)}" if action else f"{path} is changed"
            yield Moment(first, last, shown, action, path=path)

    def _additions(self, patterns: list[str], globs: list[str]) -> Iterator[Moment]:
        searches = [pattern(one) for one in patterns]
        changes = list(_among(self._changes, globs or ["**"]))
        if self.diff is None:
            for change in changes:
                for line, sure in _lines_added_by(change):
                    if any(search(line) for search in searches):
                        shown = f"{change.path}: {line.strip()}"
                        yield replace(change, evidence=shown, sure=change.sure and sure)
            return
        for path, added in self.diff.items():
            own = [one for one in changes if one.path == path and not one.stopped]
            for number, line in added if own else ():
                if any(search(line) for search in searches):
                    by = [one for one in own if (line, True) in _lines_added_by(one)] or own
                    first, last = min(one.earliest for one in by), max(one.latest for one in by)
                    yield Moment(first, last, f"{path}:{number}: {line.strip()}", by[-1].action)
                    break


def _among(moments: Sequence[Moment], globs: Sequence[str]) -> Iterator[Moment]:
    for moment in moments:
        if (answer := matches(globs, moment.path)) is not False:
            yield moment if answer else replace(moment, sure=False)


def _writers(action: Action) -> list[int]:
    """Returns the places in an action that may change files which they do not name."""
    if action.kind != "ran":
        return [0] if action.helper == "mcp" else []
    commands = parse(action.subject).commands
    return [
        one.place
        for one in commands
        if not (programs.is_harmless(one.words) or programs.written_by(one.words))
    ]


def _account_for(actions: Sequence[Action], added: Sequence[tuple[int, str]]) -> bool:
    """Tells whether these changes of a file can have written all of its added lines."""
    if any(action.kind != "changed" for action in actions):
        return True
    texts = (new for action in actions for _, new in action.replacements)
    written = {part for text in texts for part in text.splitlines() if part.strip()}
    new = (line for _, line in added if line.strip() and line not in written)
    return all(any(part in line for part in written) for line in new)


def _lines_added_by(change: Moment) -> Iterator[tuple[str, bool]]:
    """Yields each line that a change wrote, and whether it is surely new."""
    if not (action := change.action):
        return
    for old, new in action.replacements:
        for line in Counter(new.splitlines()) - Counter((old or "").splitlines()):
            yield line, old is not None
    for command in parse(action.subject).commands if action.kind == "ran" else ():
        if command.place == change.latest[1]:
            echoes = command.words[:1] in (("echo",), ("printf",), ("sed",))
            text = command.text or (" ".join(command.words[1:]) if echoes else "")
            yield from ((line, ">>" in action.subject) for line in text.splitlines())


def _is_called(action: Action, name: str) -> bool:
    if name == action.tool:
        return True
    if action.helper == "mcp":
        server = re.sub(r"[^\w-]", "_", name.removeprefix("mcp__"))
        return f"{action.subject}__".startswith(f"{server}__") or action.subject.endswith(
            f"__{name}"
        )
    # A plugin's skills and sub-agents are called `plugin:name`.
    names = (action.subject, action.subject.rpartition(":")[2])
    return action.kind == "used" and name.lstrip("/") in names


def _described(action: Action) -> str:
    if action.kind == "ran" or action.tool in ("", action.subject):
        return action.subject
    return f"{action.tool} {action.subject}"


def _line_with(line: str, command: Command) -> str:
    """Returns a short line whole, and of a long one the part that has the command."""
    if "\n" not in line and len(line) <= 160:
        return line
    known = [word for word in (*command.words[:2], *command.outputs) if programs.is_known(word)]
    part = next((part for part in line.splitlines() if all(word in part for word in known)), line)
    start = max(part.find(" ".join(known[:2])) - 40, 0) if len(part) > 160 else 0
    return f"…{part[start:]}" if start else part
