"""Tests that will fail in every workspace, because nothing installs their dependencies."""

from collections.abc import Iterator

from zelda.config.document import Document
from zelda.config.finding import Finding
from zelda.config.keys import may_be_meant
from zelda.config.kinds import SUITE
from zelda.config.rewriting import addition, as_text, fix_of
from zelda.config.toolchain import detect_toolchain
from zelda.editing.sources import Source
from zelda.errors import Code


def missing_setup_command(source: Source, document: Document) -> Iterator[Finding]:
    test = (document.root.entries or {}).get("testCommand")
    if source.kind is not SUITE or not test or not test.value.value:
        return
    if source.project.config.setup_command is not None or may_be_meant(document, "setupCommand"):
        return
    try:
        toolchain = detect_toolchain(source.project.root)
    except OSError:
        return
    command = toolchain.setup_command
    if toolchain.lock_file and command and command not in str(test.value.value):
        entry = f"setupCommand: {as_text(command)}"
        yield Finding(
            Code.SETUP_COMMAND_MISSING,
            f"no setupCommand installs what {toolchain.lock_file} lists, so the tests may fail",
            f"A workspace has no ignored files. Add '{entry}', "
            f"here or in {source.project.file.name}.",
            test.key.span,
            ("testCommand",),
            "warning",
            fix_of(f"Add {entry}", addition(document, None, entry)),
        )
