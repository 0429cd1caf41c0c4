"""Reports files that are ignored because of their name or place, and a lack of suites."""

import re
from collections.abc import Iterator

from zelda.config.discovery import competing_files, files_in, is_folder, suite_name
from zelda.config.kinds import PROJECT, RUN, SUITE
from zelda.config.validation.keys import may_be_meant
from zelda.errors import Code
from zelda.language.sources import Source
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import Finding, Span
from zelda.yamldoc.lines import line_around

_TEST_AFFIX = re.compile(r"^tests?(?:[-_. ]+|$)|[-_.]test$", re.IGNORECASE)


def shadowed_file(source: Source, document: Document) -> Iterator[Finding]:
    competing = [] if source.kind is RUN else competing_files(source.path)
    if source.path in competing[1:]:
        yield Finding(
            Code.FILE_SHADOWED,
            f"{source.path.name} is ignored, because {competing[0].name} exists",
            "Move what you need into that file, and delete this one.",
            line_around(document.text, 0),
            severity="warning",
        )


def misnamed_suite(source: Source, document: Document) -> Iterator[Finding]:
    if source.kind is SUITE and not suite_name(source.path):
        name = _TEST_AFFIX.sub("", source.path.stem) or "<name>"
        yield Finding(
            Code.SUITE_MISNAMED,
            f"{source.path.name} never runs, because it is not named test-<name>.yaml",
            f"Rename it to test-{name}.yaml, or move it out of the folder for suites.",
            line_around(document.text, 0),
            severity="warning",
        )


def missing_suites(source: Source, document: Document) -> Iterator[Finding]:
    if source.kind is not PROJECT or source.path in competing_files(source.path)[1:]:
        return
    node, configured = document.get("testDir"), source.project.config.test_dir
    if node.value != configured if node else may_be_meant(document, "testDir"):
        return
    if not is_folder(source.project.test_dir):
        code, fault = Code.TEST_DIR_NOT_FOUND, "does not exist"
        remedy = "Create it with a test-<name>.yaml inside, or set testDir."
    elif not any(map(suite_name, files_in(source.project.test_dir))):
        code, fault = Code.NO_SUITES, "holds no suite"
        remedy = "Write a test-<name>.yaml in it, or set testDir."
    else:
        return
    message = f"the folder for suites {fault}: {configured}"
    yield Finding(code, message, remedy, node.span if node else Span(0, 0), ("testDir",), "warning")
