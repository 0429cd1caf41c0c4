"""Mend a text's syntax fault by fault, so that one mistake does not hide the others."""

from bisect import bisect_right

from zelda.config.finding import MOST_FINDINGS, Edit, Finding, Fix, Span, edited
from zelda.config.lines import line_around
from zelda.config.probing import Fault, probe
from zelda.config.syntax import Repair, explained, repairs
from zelda.errors import Code

# Each repair is tried by parsing again. A fixed allowance of events keeps that from growing
# with the square of the file.
_ALLOWANCE = 150_000


class Mended:
    """A text as libyaml gets it, with the way back to the places in the text as written."""

    def __init__(self, written: str) -> None:
        self.text = written.removeprefix("\ufeff")
        self.findings: list[Finding] = []
        self.skipped: list[Span] = []
        self.stopped_at: int | None = None
        self._size = len(written)
        # Pairs of places that correspond, in order: between two pairs the texts run alike.
        self._here = [0]
        self._there = [len(written) - len(self.text)]

    def origin(self, offset: int) -> int:
        pair = bisect_right(self._here, offset)
        limit = self._there[pair] if pair < len(self._there) else self._size
        return min(self._there[pair - 1] + offset - self._here[pair - 1], limit)

    def mend(self, code: Code) -> None:
        fault, work = probe(self.text)
        while fault:
            for repair in repairs(self.text, fault):
                if work > _ALLOWANCE or len(self.findings) > MOST_FINDINGS:
                    return self._stop(fault, code)
                if repair.edits[0].span.start < self._here[-1]:
                    continue
                text = edited(self.text, repair.edits)
                following, cost = probe(text)
                work += cost
                if following is None or _lies_past(following, text, repair, fault):
                    self._take(repair, fault, code)
                    self.text, fault = text, following
                    break
            else:
                return self._stop(fault, code)
        return None

    def _take(self, repair: Repair, fault: Fault, code: Code) -> None:
        edits = tuple(Edit(self._written(edit.span), edit.text) for edit in repair.edits)
        # A second repair within one pair of brackets may work only together with the first.
        is_alone = not fault.brackets or fault.brackets[0] >= self._here[-1]
        fix = Fix(repair.title, edits) if repair.title and is_alone else None
        span = self._written(repair.span)
        self.findings.append(Finding(code, repair.message, repair.remedy, span, fix=fix))
        if not repair.title:
            self.skipped += [edit.span for edit in edits]
        for edit in edits:
            start = self._here[-1] + edit.span.start - self._there[-1]
            self._here += [start, start + len(edit.text)]
            self._there += edit.span

    def _stop(self, fault: Fault, code: Code) -> None:
        told = explained(self.text, fault)
        remedy = f"{told.remedy} What follows is checked once this is mended."
        self.findings.append(Finding(code, told.message, remedy, self._written(told.span)))
        self.stopped_at = self.origin(min(fault.origin, told.span.start))

    def _written(self, span: Span) -> Span:
        return Span(self.origin(span.start), self.origin(span.end))


def _lies_past(following: Fault, text: str, repair: Repair, fault: Fault) -> bool:
    """Whether the next fault is another one, and not the same in a new form."""
    edit = repair.edits[0]
    end = line_around(text, edit.span.start + len(edit.text)).end
    grown = sum(len(each.text) - each.span.end + each.span.start for each in repair.edits)
    if (following.at, following.said) == (fault.at + grown, fault.said):
        return False
    if following.brackets and following.brackets[0] < edit.span.start:
        # Brackets that are still open show that closing them here did not work.
        return following.at > end and not edit.text.endswith(("]", "}"))
    return following.origin > end
