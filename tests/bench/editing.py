"""zelda-lsp beside yaml-language-server, given Zelda's schema, through one client."""

import functools
import itertools
import shutil
import statistics

import psutil

from tests.bench.figures import Row, medians, milliseconds
from tests.lsp.wire import Wire
from tests.machine import SCRIPTS, write
from tests.surroundings import REPOSITORY, require

PEER = REPOSITORY / ".tools/peer/node_modules/yaml-language-server/bin/yaml-language-server"
SCHEMA = REPOSITORY / "schemas/suite.schema.json"
EDIT_TARGETS = {30: 0.1, 1000: 0.15, 10_000: 0.35}
NO_DEBOUNCE = "the same, without the peer's debounce"
BURST_TARGETS = {10_000: 1}
PROJECT = "metrics: {requirementFulfillment: true}\n"


class Editor:
    """One server with one suite open, whose last line has a wrong backend."""

    def __init__(self, root, lines, *, ours, peer=PEER, **wiring):
        self.uri, self._last = (root / "zelda/test-a.yaml").as_uri(), lines - 1
        self._versions = itertools.count(1)
        self._body = suite_of(lines)
        command = [SCRIPTS / "zelda-lsp"] if ours else [require("node"), peer, "--stdio"]
        # The schema store is on the internet; waiting for it would count against the peer.
        settings = {
            "yaml": {"schemas": {SCHEMA.as_uri(): "test-*.yaml"}, "schemaStore": {"enable": False}}
        }
        self.wire = Wire(command, [root], settings=settings, **wiring)
        self._value = "x"
        self.wire.open(self.uri, self._body + self._value)
        self.wait()

    def type(self):
        """One keystroke, sent as a range."""
        old, self._value = self._value, "x" * (len(self._value) % 5 + 1)
        start, end = ({"line": self._last, "character": 11 + n} for n in (0, len(old)))
        change = {"text": self._value, "range": {"start": start, "end": end}}
        self.wire.change(self.uri, next(self._versions), change)

    def wait(self):
        """Until the underline covers just what the last keystroke left."""
        end = {"line": self._last, "character": 11 + len(self._value)}
        self.wire.until(
            lambda: any(d["range"]["end"] == end for d in self.wire.diagnostics.get(self.uri, []))
        )

    def edit(self):
        return milliseconds(lambda: (self.type(), self.wait()))

    def burst(self):
        def keystrokes():
            for _ in range(201):
                self.type()
            self.complete()  # Answered in order, so every keystroke has been read.
            self.wait()

        return milliseconds(keystrokes)

    def complete(self):
        assert "local" in self.wire.complete(self.uri, self._last, 11)

    def completion(self):
        self.edit()
        return milliseconds(self.complete)

    def cpu_milliseconds(self):
        return 1000 * sum(psutil.Process(self.wire.process.pid).cpu_times()[:2])

    def megabytes(self):
        return psutil.Process(self.wire.process.pid).memory_info().rss / 1e6


def suite_of(lines):
    criteria = "".join(f"  - The basket shows item {n} with its price\n" for n in range(lines - 4))
    return f"prompt: Add a basket page\nacceptanceCriteria:\n{criteria}execution:\n  backend: "


def start_up(root, lines, ours):
    made = []
    elapsed = milliseconds(lambda: made.append(Editor(root, lines, ours=ours)))
    with made[0].wire:
        return elapsed


def without_debounce(folder):
    """Copy the peer, and set its wait before each check to 0. It has no setting for that."""
    package = PEER.parents[1]
    copy = shutil.copytree(package.parent, folder / "node_modules", symlinks=True) / package.name
    settings = copy / "out/src/yamlSettings.js"
    before, after = settings.read_text().split("validationDelayMs = 200;")
    settings.write_text(f"{before}validationDelayMs = 0;{after}")
    return copy / PEER.relative_to(package)


def measure(folder):
    root, eager_peer = folder / "project", without_debounce(folder)
    write(root, {"zelda.config.yaml": PROJECT})
    for lines, target in EDIT_TARGETS.items():
        size = f"{lines:,} lines"
        write(root, {"zelda/test-a.yaml": suite_of(lines)})
        starts = (functools.partial(start_up, root, lines, ours) for ours in (True, False))
        yield Row(f"start to first diagnostics, {size}, ms", *medians(7, *starts), 1.2)
        ours, peer = Editor(root, lines, ours=True), Editor(root, lines, ours=False)
        eager = Editor(root, lines, ours=False, peer=eager_peer)
        with ours.wire, peer.wire, eager.wire:
            own, theirs, undelayed = medians(21, ours.edit, peer.edit, eager.edit)
            yield Row(f"edit to diagnostics, {size}, ms", own, theirs, target)
            yield Row(NO_DEBOUNCE, own, undelayed)
            completions = medians(15, ours.completion, peer.completion)
            yield Row(f"completion, {size}, ms", *completions, 0.25 if lines >= 1000 else None)
            yield Row(f"resident memory, {size}, MB", ours.megabytes(), peer.megabytes(), 0.75)
            before = ours.cpu_milliseconds(), peer.cpu_milliseconds()
            own, theirs, undelayed = medians(5, ours.burst, peer.burst, eager.burst)
            yield Row(
                f"a burst of 201 keystrokes, {size}, ms", own, theirs, BURST_TARGETS.get(lines)
            )
            yield Row(NO_DEBOUNCE, own, undelayed)
            spent = ours.cpu_milliseconds() - before[0], peer.cpu_milliseconds() - before[1]
            yield Row("the same, with the debounce, CPU ms", spent[0] / 5, spent[1] / 5)
    yield from _under_strain(root)


def _under_strain(root):
    write(root, {f"zelda/test-{number}.yaml": suite_of(30) + "x" for number in range(1000)})
    editor = Editor(root, 30, ours=True)
    with editor.wire as wire:
        waits = []
        while len(wire.diagnostics) <= 1000:
            waits.append(milliseconds(editor.complete))
        yield Row("completion while 1,000 suites are checked, ms", statistics.median(waits))

        bomb = "a0: &a0 [x, x]\n" + "".join(
            f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)
        )
        too_large = {"an alias bomb": bomb, "6 MB": "#" * 6_000_000, "5,000 levels": "[" * 5000}
        too_large["200,000 nodes"] = "- x\n" * 200_000
        for number, (name, text) in enumerate(too_large.items()):
            uri = (root / f"zelda/test-large-{number}.yaml").as_uri()

            def refused(uri=uri, text=text):
                wire.open(uri, text)
                wire.until(lambda: wire.diagnostics.get(uri))

            yield Row(f"the finding for {name}, ms", milliseconds(refused), target=1000)
            assert wire.showing()[uri] == ["CONFIG_TOO_LARGE"]
