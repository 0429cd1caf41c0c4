"""A suite's hidden tests: kept from the agent, and laid over its work before the checks."""

import posixpath

from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.git import Entry
from zelda.setup.files import is_within
from zelda.workspace.trees import Tree


def hidden_entries(
    suite: ResolvedSuite, code: Tree, source: dict[str, Entry], where: str
) -> dict[str, Entry | None]:
    """`source` holds the files as they would lie in the repository. None removes a file."""
    found: dict[str, Entry | None] = {}
    for written in suite.hidden_tests:
        path = posixpath.normpath(
            posixpath.join(code.setup.scope.folder, written.replace("\\", "/"))
        )
        if not (files := {name: entry for name, entry in source.items() if is_within(name, path)}):
            raise ZeldaError(
                Code.HIDDEN_TESTS_NOT_FOUND,
                f"{suite.name}: hiddenTests lists {written}, which is not in {where}",
                "Put it there, under its path in the project. Ignored files don't count.",
            )
        if suite.solution:  # What the solution removed from a folder of tests would fail with it.
            found |= dict.fromkeys(name for name in code.entries if is_within(name, path))
        found |= files
    return found
