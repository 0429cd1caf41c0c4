"""What a person does and sees in VS Code. Only this file knows the workbench's selectors."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil
from playwright.sync_api import Locator, Page, expect
from playwright.sync_api import TimeoutError as PlaywrightTimeout

# Generous, because CI runs other tests on the same two cores. A passing test never waits it out.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)
# How long to look at a palette, a menu or a hover before opening it afresh.
GLANCE_MS = 3000
STATE_ICONS = {
    "Running": "loading",
    "Passed": "testing-passed-icon",
    "Failed": "testing-failed-icon",
    "Errored": "testing-error-icon",
}


@dataclass(frozen=True)
class Editor:
    page: Page
    process: psutil.Process

    def load(self, url: str) -> None:
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.goto(url)
        expect(self.page.locator(".explorer-folders-view .monaco-list-row").first).to_be_visible()
        self._wait_until_restored()

    def _wait_until_restored(self) -> None:
        """VS Code sets up views and log channels in idle time, and drops requests until then."""
        mark = "code/didCreateWorkbenchContributions/3"
        self.page.wait_for_function("mark => performance.getEntriesByName(mark).length", arg=mark)

    def command(self, title: str) -> None:
        self._quick_open(f">{title}", title)

    def open(self, name: str) -> None:
        self._quick_open(name, name)
        # The file is drawn before it has the keyboard.
        focused = f".editor-instance .monaco-editor.focused[data-uri$='{name}']"
        expect(self.page.locator(focused)).to_be_visible()

    def _quick_open(self, query: str, label: str) -> None:
        def search() -> None:
            self.press("F1")
            self.page.locator(".quick-input-box input").fill(query, timeout=GLANCE_MS)

        # A label without a highlight is from before the query, and its row is about to be reused.
        match = self._choice(label).filter(has=self.page.locator(".highlight"))
        self._open_until_shown(search, match)
        match.click()

    def _open_until_shown(self, open_it: Callable[[], None], wanted: Locator) -> None:
        """Open a palette, a menu or a hover until it holds what is wanted.

        Each of them shows what existed when it opened and never updates, so waiting is not enough.
        """
        deadline, glance = time.monotonic() + PATIENCE_MS / 1000, GLANCE_MS
        while True:
            try:
                open_it()
                wanted.first.wait_for(timeout=glance)
                return
            except PlaywrightTimeout:
                if time.monotonic() > deadline:
                    raise
                self.press("Escape")
                glance *= 2  # A busy machine may simply need longer.

    def choices(self, placeholder: str) -> Locator:
        """The labels in the picker that has this placeholder."""
        picker = self.page.locator(".quick-input-widget").filter(
            has=self.page.get_by_placeholder(placeholder)
        )
        return picker.locator(".quick-input-list-row:first-child .label-name")

    def choose(self, label: str) -> None:
        self._choice(label).click()

    def _choice(self, label: str) -> Locator:
        labels = self.page.locator(".quick-input-list .label-name")
        return labels.filter(has_text=re.compile(f"^{re.escape(label)}$")).first

    def go_to_line_end(self, line: int) -> None:
        self.page.keyboard.press("Control+Home")
        for _ in range(line - 1):
            self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("End")

    def quick_fix(self, line: int, title: str) -> Locator:
        """Open a line's quick fixes until this one is among them, and give it."""

        def ask() -> None:
            self.go_to_line_end(line)
            self.command("Quick Fix...")

        offer = self.page.locator(".action-widget .monaco-list-row", has_text=title)
        self._open_until_shown(ask, offer)
        return offer

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text: str) -> None:
        self.page.keyboard.type(text)

    @property
    def underlines(self) -> Locator:
        return self.page.locator(".editor-instance .squiggly-error")

    def hover_over(self, target: Locator, text: str, position=None) -> Locator:
        """Point at something in the editor until the hover has this text, and give the hover."""

        def point() -> None:
            self.page.mouse.move(0, 0)
            # An underline lies behind the text, so Playwright would wait for it to be uncovered.
            target.first.hover(force=True, position=position)

        self._open_until_shown(point, self.hover.filter(has_text=text))
        return self.hover

    @property
    def text(self) -> Locator:
        """The open file's lines, with their inlay hints."""
        return self.page.locator(".editor-instance .view-lines")

    @property
    def hover(self) -> Locator:
        return self.page.locator(".monaco-hover:visible")

    def lens(self, title: str) -> Locator:
        return self.page.locator(".codelens-decoration a").filter(has_text=title)

    @property
    def suggestions(self) -> Locator:
        return self.page.locator(".suggest-widget.visible .monaco-list-row .label-name")

    def notification(self, text: str | re.Pattern[str]) -> Locator:
        """While the list under the bell is open, a new one appears there and gets no toast."""
        places = ".notification-toast, .notifications-center.visible .notification-list-item"
        return self.page.locator(places).filter(has_text=text)

    def earlier_notification(self, text: str) -> Locator:
        """Look under the bell, because a toast hides itself after ten seconds.

        A list that is opened before the message has come may close again by itself.
        """

        def open_list() -> None:
            # A list that opens empty takes itself for hidden. It then keeps its rows when it is
            # closed, and has each twice the next time. The second command corrects that.
            self.command("Notifications: Show Notifications")
            self.command("Notifications: Show Notifications")

        listed = self.page.locator(".notifications-center.visible .notification-list-item")
        message = listed.filter(has_text=text)
        self._open_until_shown(open_list, message)
        return message

    @property
    def dialog(self) -> Locator:
        return self.page.locator(".monaco-dialog-box")

    @property
    def output(self) -> Locator:
        """The Output panel, whose spaces are no-break ones; Playwright treats them as plain."""
        return self.page.locator(".output-view .view-lines")

    @property
    def preview(self) -> Locator:
        """The body of the rendered Markdown preview."""
        return (
            self.page.frame_locator("iframe.webview").frame_locator("#active-frame").locator("body")
        )

    def show_tests(self) -> None:
        """The Test Explorer, with the Runs view below it."""
        tab = self.page.locator(".activitybar").get_by_role("tab", name="Testing")
        if tab.get_attribute("aria-expanded") != "true":
            tab.click()
        expect(self.runs_header).to_be_visible()
        if self.runs_header.get_attribute("aria-expanded") == "false":
            self.runs_header.click()

    @property
    def runs_header(self) -> Locator:
        return self.page.locator(".pane-header").filter(has_text="Zelda Runs")

    def test(self, label: str) -> Locator:
        """A row of the Test Explorer."""
        return self.page.locator(".test-explorer-tree .monaco-list-row").filter(has_text=label)

    def expect_state(self, label: str, state: str) -> None:
        """Look at the icon, because VS Code does not always renew the row's spoken label."""
        icon = self.test(label).first.locator(".computed-state")
        expect(icon).to_contain_class(f"codicon-{STATE_ICONS[state]}")

    def run_test(self, label: str, profile: str | None = None) -> None:
        row = self.test(label).first
        if profile:
            self.context_menu(row, "Execute Using Profile")
            self.choose(profile)
        else:
            row.hover()
            press_button(row, "Run Test")

    def fold_test_explorer(self) -> None:
        """Or unfold it."""
        self.page.locator(".pane-header h3").filter(has_text="Test Explorer").click()

    def widen_side_bar(self, pixels: int) -> None:
        box = self.page.locator(".part.sidebar").bounding_box()
        edge, mouse = box["x"] + box["width"], self.page.mouse
        mouse.move(edge, 300)
        mouse.down()
        mouse.move(edge + pixels, 300)
        mouse.up()

    def message(self, text: str) -> Locator:
        """A test's message, at the end of a line."""
        return self.page.locator(".test-error-content-widget").filter(has_text=text)

    def row(self, text: str | re.Pattern[str]) -> Locator:
        """A row of the Runs view."""
        return self.page.locator(".customview-tree .monaco-list-row").filter(has_text=text)

    def context_menu(self, on: Locator, title: str) -> None:
        item = self.page.get_by_role("menuitem", name=title)
        self._open_until_shown(lambda: on.click(button="right"), item)
        item.hover()
        expect(item).to_be_focused()
        self.press("Enter")

    def status(self, text: str) -> Locator:
        return self.page.locator(".statusbar-item").filter(has_text=text)

    def line(self, text: str) -> Locator:
        return self.text.locator(".view-line").filter(has_text=text)

    def answer(self, text: str) -> None:
        """Type into the input box."""
        self.page.locator(".quick-input-box input").fill(text)
        self.press("Enter")

    @property
    def terminal(self) -> Locator:
        return self.page.locator(".terminal-wrapper.active .xterm-rows")

    def type_in_terminal(self, text: str) -> None:
        self.page.locator(".terminal-wrapper.active textarea").press_sequentially(text)

    def reload(self) -> None:
        """VS Code restores neither a transcript nor the Testing view."""
        with self.page.expect_event("load"):
            self.command("Developer: Reload Window")
        self._wait_until_restored()

    @property
    def diff(self) -> Locator:
        return self.page.locator(".editor-instance .monaco-diff-editor")

    def trust_workspace(self) -> None:
        self.page.locator(".workspace-trust-editor").get_by_role(
            "button", name="Trust"
        ).first.click()

    def language_servers(self) -> list[psutil.Process]:
        parents = {}
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if any(word.endswith("/zelda-lsp") for word in child.cmdline()):
                    parents[child] = child.parent()
        # A program that a server is starting has the server's command line for a moment.
        return [child for child, parent in parents.items() if parent not in parents]


def press_button(within: Locator, title: str) -> None:
    within.get_by_role("button", name=title, exact=True).click()
