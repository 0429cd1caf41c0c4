"""Measures complexity, which is the mean weight of a line in the files that the agent touched."""

import statistics
from collections.abc import Iterable

from zelda.grading.score import scored, unmeasured
from zelda.grading.scores.elements import WEIGHTS, elements_of
from zelda.records.measurements import ComplexityDetails, FileComplexity, Measurement
from zelda.workspace.workspace import ChangedFile

_LARGEST_FILE = 1_000_000  # Past that it is generated, and would take minutes.


def complexity(changes: Iterable[ChangedFile], threshold: float) -> Measurement[ComplexityDetails]:
    files, densities, unread = [], [], []
    for change in changes:
        if change.after is None:
            continue
        if len(change.after) > _LARGEST_FILE or not (now := elements_of(change.path, change.after)):
            unread.append(change.path)
            continue
        before = elements_of(change.path, change.before) if change.before else None
        densities.append(now.density)
        file = FileComplexity(
            file_path=change.path,
            is_new=change.before is None,
            element_counts={kind: now.counts[kind] for kind in WEIGHTS},
            weighted_total=now.weight,
            loc=now.lines,
            density=now.density,
        )
        if before:
            file = file.joined(FileComplexity(delta=now.density - before.density))
        files.append(file)
    details = ComplexityDetails(files=files, threshold=threshold, not_measured=unread)
    if not files:
        reason = "no Python, JavaScript or TypeScript that can be read was changed"
        return unmeasured("complexity", reason, details)
    mean = statistics.fmean(densities)
    details = details.joined(ComplexityDetails(average_density=mean))
    if not threshold:
        return unmeasured("complexity", "complexityThreshold is 0", details)
    extent = f"{len(files)} of {len(files) + len(unread)} changed files"
    reasoning = f"density {mean:.1f} against {threshold:g}, over {extent}"
    return scored("complexity", 100 * (1 - mean / threshold), reasoning, details)
