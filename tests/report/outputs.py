"""Renders a run in each output that a person reads, as plain text."""

import html
import io
import re

from rich.console import Console

from zelda.report.editor.message import closing_message
from zelda.report.html.page import run_html
from zelda.report.markdown import run_markdown
from zelda.report.terminal.run import run_view


def terminal(run, results, width=200, **options):
    console = Console(file=io.StringIO(), width=width)
    console.print(run_view(run, results, **options))
    return console.file.getvalue()


def markdown(run, results):
    return re.sub(r"\\(.)", r"\1", run_markdown(run, results))


def page(run, results):
    body = run_html(run, results).decode().partition("<body>")[2]
    return html.unescape(re.sub(r"<[^>]+>", "", body))


def message(run, _):
    return closing_message(run).text


PAGES = [terminal, markdown, page]
OUTPUTS = [*PAGES, message]
