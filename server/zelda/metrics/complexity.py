"""complexity: the mean weight a line of the source files that the agent touched."""

import statistics
from collections.abc import Iterable

from zelda.metrics.elements import WEIGHTS, elements_of
from zelda.metrics.score import scored, unmeasured
from zelda.records.evaluation import Measurement
from zelda.workspace.workspace import Changed

_LARGEST_FILE = 1_000_000  # Past that it is generated, and would take minutes.


def complexity(changes: Iterable[Changed], threshold: float) -> Measurement:
    files, densities, unread = [], [], []
    for change in changes:
        if change.after is None:
            continue
        if len(change.after) > _LARGEST_FILE or not (now := elements_of(change.path, change.after)):
            unread.append(change.path)
            continue
        before = elements_of(change.path, change.before) if change.before else None
        densities.append(now.density)
        files.append(
            {
                "filePath": change.path,
                "isNew": change.before is None,
                "elementCounts": {kind: now.counts[kind] for kind in WEIGHTS},
                "weightedTotal": now.weight,
                "loc": now.lines,
                "density": now.density,
            }
            | ({"delta": now.density - before.density} if before else {})
        )
    details = {"files": files, "threshold": threshold, "notMeasured": unread}
    if not files:
        reason = "no Python, JavaScript or TypeScript that can be read was changed"
        return unmeasured("complexity", reason, details)
    mean = details["averageDensity"] = statistics.fmean(densities)
    if not threshold:
        return unmeasured("complexity", "complexityThreshold is 0", details)
    extent = f"{len(files)} of {len(files) + len(unread)} changed files"
    reasoning = f"density {mean:.1f} against {threshold:g}, over {extent}"
    return scored("complexity", 100 * (1 - mean / threshold), reasoning, details)
