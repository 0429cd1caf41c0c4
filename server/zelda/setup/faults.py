"""Puts into sentences the faults in a set-up that the agent passes over in silence."""

from collections.abc import Iterator

from zelda.setup.files import SetUp
from zelda.setup.layout import Outsider
from zelda.setup.reading import Cause, Fault

ERRORS: tuple[Cause, ...] = (
    "import-missing",
    "front-matter-broken",
    "front-matter-misplaced",
    "no-description",
    "no-name",
)
"""These make `preview` exit 1. The list is closed, so that a preview which passed still does."""

_MOST_OF_A_KIND = 3


def sentence(fault: Fault, setup: SetUp) -> str:
    return f"{setup.scope.relative(fault.file)} {fault.message}"


def servers_left_out(setup: SetUp, suite: str) -> Iterator[str]:
    """Yields the warning for a suite that lists its servers."""
    added = setup.reading.additions
    left_out: list[Outsider] = [*added.servers, *added.downloads]
    if names := ", ".join(one.name for one in left_out):
        yield (
            f"The execution.mcpServers of {suite} leaves out the servers of plugins and "
            f"sub-agents: {names}."
        )


def setup_faults(setup: SetUp) -> Iterator[str]:
    """Yields the warnings before a run. A monorepo can have one fault in dozens of files."""
    yield from setup.reading.additions.unreachable
    by_cause: dict[Cause, list[str]] = {}
    for fault in setup.reading.faults:
        by_cause.setdefault(fault.cause, []).append(sentence(fault, setup))
    for cause, sentences in by_cause.items():
        if cause in ERRORS or len(sentences) <= _MOST_OF_A_KIND:
            yield from sentences
        else:
            yield f"{sentences[0]} `zelda preview` lists {len(sentences) - 1} more like it."
