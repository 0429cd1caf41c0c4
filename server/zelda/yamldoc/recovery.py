"""Repairs a text's syntax fault by fault, so that one mistake does not hide the others."""

from bisect import bisect_right

from zelda.errors import Code
from zelda.yamldoc.finding import MOST_FINDINGS, Edit, Finding, Fix, Span, edited
from zelda.yamldoc.libyaml import SyntaxFault, first_fault
from zelda.yamldoc.lines import line_around
from zelda.yamldoc.repairs import Repair, explain_fault, repairs
from zelda.yamldoc.vocabulary import Vocabulary

# Each repair is tried by parsing again. A fixed allowance of events keeps that from growing
# with the square of the file.
_MAX_PARSER_EVENTS = 150_000


class RepairedText:
    """Holds a text as libyaml gets it, and maps its offsets back to the text as it was written."""

    def __init__(self, written: str) -> None:
        self.text = written.removeprefix("\ufeff")
        self.findings: list[Finding] = []
        self.skipped: list[Span] = []
        self.stopped_at: int | None = None
        self._size = len(written)
        # The two lists hold corresponding offsets, in order. Between two pairs, the texts are
        # alike.
        self._repaired_offsets = [0]
        self._original_offsets = [len(written) - len(self.text)]

    def original_offset(self, offset: int) -> int:
        pair = bisect_right(self._repaired_offsets, offset)
        limit = self._original_offsets[pair] if pair < len(self._original_offsets) else self._size
        return min(
            self._original_offsets[pair - 1] + offset - self._repaired_offsets[pair - 1], limit
        )

    def repair(self, code: Code, vocabulary: Vocabulary) -> None:
        fault, work = first_fault(self.text)
        while fault:
            for repair in repairs(self.text, fault, vocabulary):
                if work > _MAX_PARSER_EVENTS or len(self.findings) > MOST_FINDINGS:
                    return self._stop(fault, code)
                if repair.edits[0].span.start < self._repaired_offsets[-1]:
                    continue
                text = edited(self.text, repair.edits)
                following, cost = first_fault(text)
                work += cost
                if following is None or _is_a_later_fault(following, text, repair, fault):
                    self._accept(repair, fault, code)
                    self.text, fault = text, following
                    break
            else:
                return self._stop(fault, code)
        return None

    def _accept(self, repair: Repair, fault: SyntaxFault, code: Code) -> None:
        edits = tuple(Edit(self._original_span(edit.span), edit.text) for edit in repair.edits)
        # A second repair within one pair of brackets may work only together with the first.
        is_alone = not fault.brackets or fault.brackets[0] >= self._repaired_offsets[-1]
        fix = Fix(repair.title, edits) if repair.title and is_alone else None
        span = self._original_span(repair.span)
        self.findings.append(Finding(code, repair.message, repair.remedy, span, fix=fix))
        if not repair.title:
            self.skipped += [edit.span for edit in edits]
        for edit in edits:
            start = self._repaired_offsets[-1] + edit.span.start - self._original_offsets[-1]
            self._repaired_offsets += [start, start + len(edit.text)]
            self._original_offsets += edit.span

    def _stop(self, fault: SyntaxFault, code: Code) -> None:
        explained = explain_fault(self.text, fault)
        remedy = f"{explained.remedy} What follows is checked once this is mended."
        self.findings.append(
            Finding(code, explained.message, remedy, self._original_span(explained.span))
        )
        self.stopped_at = self.original_offset(min(fault.origin, explained.span.start))

    def _original_span(self, span: Span) -> Span:
        return Span(self.original_offset(span.start), self.original_offset(span.end))


def _is_a_later_fault(
    following: SyntaxFault, text: str, repair: Repair, fault: SyntaxFault
) -> bool:
    """Tells whether the next fault is a different one, and not the same in a new form."""
    edit = repair.edits[0]
    end = line_around(text, edit.span.start + len(edit.text)).end
    grown = sum(len(each.text) - each.span.end + each.span.start for each in repair.edits)
    if (following.at, following.message) == (fault.at + grown, fault.message):
        return False
    if following.brackets and following.brackets[0] < edit.span.start:
        # Brackets that are still open show that closing them here did not work.
        return following.at > end and not edit.text.endswith(("]", "}"))
    return following.origin > end
