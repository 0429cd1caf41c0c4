"""Reports tests that will fail in every workspace, because nothing installs their dependencies."""

from collections.abc import Iterator

from zelda.config.kinds import SUITE
from zelda.config.toolchain import detect_toolchain
from zelda.config.validation.keys import may_be_meant
from zelda.errors import Code
from zelda.language.sources import Source
from zelda.yamldoc.document import Document
from zelda.yamldoc.editing import add_entry, as_text, fix_if_possible
from zelda.yamldoc.finding import Finding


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
            fix_if_possible(f"Add {entry}", add_entry(document, None, entry)),
        )
