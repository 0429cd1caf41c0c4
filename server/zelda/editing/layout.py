"""Findings about where a project's files lie."""

from collections.abc import Iterator

from zelda.config.discovery import is_folder, rivals
from zelda.config.document import Document
from zelda.config.finding import Finding, Span
from zelda.config.kinds import PROJECT, RUN
from zelda.config.lines import line_around
from zelda.editing.sources import Source
from zelda.errors import Code


def shadowed_file(source: Source, document: Document) -> Iterator[Finding]:
    competing = [] if source.kind is RUN else rivals(source.path)
    if source.path in competing[1:]:
        yield Finding(
            Code.FILE_SHADOWED,
            f"{source.path.name} is ignored, because {competing[0].name} exists",
            "Move what you need into that file, and delete this one.",
            line_around(document.text, 0),
            severity="warning",
        )


def missing_test_dir(source: Source, document: Document) -> Iterator[Finding]:
    if source.kind is not PROJECT or document.stopped_at is not None:
        return
    node, configured = document.get("testDir"), source.project.config.test_dir
    if (node is None or node.value == configured) and not is_folder(source.project.test_dir):
        yield Finding(
            Code.TEST_DIR_NOT_FOUND,
            f"the folder for suites does not exist: {configured}",
            "Create it with a test-<name>.yaml inside, or set testDir.",
            node.span if node else Span(0, 0),
            ("testDir",),
            "warning",
        )
