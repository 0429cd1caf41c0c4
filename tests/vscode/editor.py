"""What a person does and sees in VS Code. Only this file knows the workbench's selectors."""

import re
import time
from dataclasses import dataclass

import psutil
from playwright.sync_api import Locator, Page, expect
from playwright.sync_api import TimeoutError as PlaywrightTimeout

# Generous, because CI runs other tests on the same two cores. A passing test never waits it out.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@dataclass(frozen=True)
class Editor:
    page: Page
    process: psutil.Process

    def load(self, url: str) -> None:
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.goto(url)
        expect(self.page.locator(".explorer-folders-view .monaco-list-row").first).to_be_visible()

    def command(self, title: str) -> None:
        self._quick_open(f">{title}", title)

    def open(self, name: str) -> None:
        self._quick_open(name, name)
        expect(
            self.page.locator(f".editor-instance .monaco-editor[data-uri$='{name}']")
        ).to_be_visible()

    def _quick_open(self, query: str, label: str) -> None:
        # The palette lists what existed when it opened, and extensions load after the workbench.
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while True:
            try:
                self.press("F1")
                self.page.locator(".quick-input-box input").fill(query, timeout=3000)
                self._choice(label).wait_for(timeout=3000)
                break
            except PlaywrightTimeout:
                if time.monotonic() > deadline:
                    raise
                self.press("Escape")
        self.choose(label)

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

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text: str) -> None:
        self.page.keyboard.type(text)

    @property
    def underlines(self) -> Locator:
        return self.page.locator(".editor-instance .squiggly-error")

    def hover_over_underline(self) -> Locator:
        self.underlines.first.hover(force=True)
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
        return self.page.locator(".notification-toast").filter(has_text=text)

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
        expect(self.test(label).first).to_have_attribute("aria-label", re.compile(f"[(]{state}[)]"))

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
        on.click(button="right")
        item = self.page.get_by_role("menuitem", name=title)
        item.hover()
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

    def reload(self) -> None:
        """VS Code restores neither a transcript nor the Testing view."""
        with self.page.expect_event("load"):
            self.command("Developer: Reload Window")

    @property
    def diff(self) -> Locator:
        return self.page.locator(".editor-instance .monaco-diff-editor")

    def trust_workspace(self) -> None:
        self.page.locator(".workspace-trust-editor").get_by_role(
            "button", name="Trust"
        ).first.click()

    def language_servers(self) -> list[psutil.Process]:
        return [
            child
            for child in self.process.children(recursive=True)
            if any(word.endswith("/zelda-lsp") for word in child.cmdline())
        ]


def press_button(within: Locator, title: str) -> None:
    within.get_by_role("button", name=title, exact=True).click()
