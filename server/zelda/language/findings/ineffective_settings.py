"""Reports settings that have no effect, because of another one in the suite or its project."""

from collections.abc import Iterator

from zelda.config.kinds import RUN, SUITE
from zelda.config.models import TURNS
from zelda.config.validation.keys import may_be_meant
from zelda.errors import Code
from zelda.language.sources import Source
from zelda.yamldoc.document import Document
from zelda.yamldoc.editing import add_entry, fix_if_possible, remove_entry
from zelda.yamldoc.finding import Finding, replacement

_METRIC_OF = {
    "buildCommand": "functionalCorrectness",
    "testCommand": "functionalCorrectness",
    "coverageThreshold": "functionalCorrectness",
    "staticAnalysis": "codeQuality",
    "complexityThreshold": "complexity",
}
_NEEDS_ONE_OF = {
    "functionalCorrectness": ("testCommand", "buildCommand"),
    "codeQuality": ("staticAnalysis",),
}


def metric_off(source: Source, document: Document) -> Iterator[Finding]:
    if source.kind is not SUITE:
        return
    for name, metric in _METRIC_OF.items():
        if not _is_set(document, name) or _is_on(source, document, metric) is not False:
            continue
        title = f"Turn on {metric} in this suite"
        if written := document.get("metrics", metric):
            fix = fix_if_possible(title, *replacement(written.span, "true").edits)
        else:
            fix = fix_if_possible(title, add_entry(document, "metrics", f"{metric}: true"))
        yield Finding(
            Code.METRIC_OFF,
            f"{name} has no effect, because metrics.{metric} is off",
            f"Set metrics.{metric} to true, here or in {source.project.file.name}.",
            (document.locate((name,))[0] or document.root).span,
            (name,),
            "warning",
            fix,
        )


def nothing_to_measure(source: Source, document: Document) -> Iterator[Finding]:
    if source.kind is not SUITE or not document.root.entries:
        return
    first_key = next(iter(document.root.entries.values())).key
    for metric, names in _NEEDS_ONE_OF.items():
        if not _is_on(source, document, metric) or not all(_lacks(document, n) for n in names):
            continue
        here = document.get("metrics", metric)
        where = "" if here else f" in {source.project.file.name}"
        yield Finding(
            Code.NOTHING_TO_MEASURE,
            f"metrics.{metric} is on{where}, but this suite has no {' or '.join(names)}",
            f"Add {names[0]}, or set metrics.{metric} to false in this suite.",
            ((here and document.locate(("metrics", metric))[0]) or first_key).span,
            ("metrics", metric),
            "warning",
        )
    if (
        _is_set(document, "coverageThreshold")
        and _is_set(document, "buildCommand")
        and _is_on(source, document, "functionalCorrectness")
        and _lacks(document, "testCommand")
    ):
        yield Finding(
            Code.NOTHING_TO_MEASURE,
            "coverageThreshold is set, but this suite has no testCommand",
            "Add a testCommand that reports coverage.",
            document.root.entries["coverageThreshold"].key.span,
            ("coverageThreshold",),
            "warning",
        )


def hidden_task_size(source: Source, document: Document) -> Iterator[Finding]:
    """Reports a taskSize that maxTurns overrides in the same file.

    The project's maxTurns does not count, because a suite's taskSize drops it.
    """
    execution, turns = document.get("execution"), document.get("execution", "maxTurns")
    if source.kind is RUN or not execution or not execution.entries or not turns:
        return
    size = execution.entries.get("taskSize")
    repeated = any(fault.message == "taskSize is set twice" for fault in document.findings)
    if size and size.value.value in tuple(TURNS) and type(turns.value) is int and turns.value > 0:
        yield Finding(
            Code.TASK_SIZE_IGNORED,
            f"taskSize has no effect, because maxTurns sets the limit to {turns.value}",
            f"Keep one of the two. {size.value.value} means {TURNS[size.value.value]} turns.",
            size.key.span,
            ("execution", "taskSize"),
            "warning",
            None
            if repeated
            else fix_if_possible("Remove taskSize", remove_entry(document.text, size)),
        )


def _is_on(source: Source, document: Document, metric: str) -> bool | None:
    """Tells whether a metric is on.

    Returns None if a mistake, which has its own finding, hides that.
    """
    if written := document.get("metrics", metric):
        return written.value if isinstance(written.value, bool) else None
    section = document.get("metrics")
    if (section and section.value and not section.entries) or may_be_meant(document, metric):
        return None
    shared = source.project.config.metrics
    if metric == "functionalCorrectness" and _lacks(document, "acceptanceCriteria"):
        is_off = (
            "functional_correctness" in shared.model_fields_set
            and not shared.functional_correctness
        )
        return not is_off and any(_is_set(document, name) for name in _NEEDS_ONE_OF[metric])
    return metric in shared.enabled()


def _is_set(document: Document, name: str) -> bool:
    node = document.get(name)
    return node is not None and node.value not in (None, "", [])


def _lacks(document: Document, name: str) -> bool:
    node = document.get(name)
    if node is None:
        return not may_be_meant(document, name)
    # A command without a value is an error already; a list without one is merely empty.
    return node.value in ("", []) or (node.value is None and name == "staticAnalysis")
