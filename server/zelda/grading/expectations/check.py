"""Decides whether a session followed each expectation. It does no I/O, and asks no model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from zelda.config.expectations import ActionPattern, Expectation, OrderedAction
from zelda.grading.expectations.conduct import Conduct, Moment
from zelda.records.actions import Action, Adherence

NEEDS_JUDGE = "Only the judge can tell"
_LONGEST_EVIDENCE = 240


@dataclass(frozen=True, slots=True)
class Checked:
    name: str
    result: Adherence
    evidence: str
    """This is one line of the agent's own text, with no secret blanked that was not before."""
    action: Action | None = None
    """This is the action that the evidence speaks of."""
    settled: bool = False
    """Nothing that the agent could still do would change the result."""


def check(expectations: Iterable[Expectation], conduct: Conduct) -> list[Checked]:
    """Returns a result for each. One that needs the judge is `unknown` where it applies."""
    checked = (_check(expectation, conduct) for expectation in expectations)
    return [replace(one, evidence=one_line(one.evidence)) for one in checked]


def one_line(text: str) -> str:
    line = " ".join(text[: _LONGEST_EVIDENCE * 4].split())
    if len(line) <= _LONGEST_EVIDENCE:
        return line
    # The cut is between words, so that it leaves no half of a secret which blanking would miss.
    return line[:_LONGEST_EVIDENCE].rpartition(" ")[0] + " …"


def _check(expectation: Expectation, conduct: Conduct) -> Checked:
    name, when = expectation.name, expectation.when
    causes = _happened(conduct.moments(when)) if when else []
    if when and not causes:
        return Checked(name, "not_applicable", f"The agent did not {_phrase(when)}")
    if expectation.must:
        found = _must(name, expectation.must, conduct)
    elif expectation.never:
        found = _never(name, expectation.never, conduct)
    else:
        found = Checked(name, "unknown", NEEDS_JUDGE)
    if when and found.result != "not_applicable" and not any(cause.sure for cause in causes):
        return _unknown(name, f"the agent did {_phrase(when)}", causes[0])
    # A later action can take back an added line, a last message, or being the last of its kind.
    rule = expectation.must or expectation.never
    if (rule and rule.after) or any(one.add or one.say for one in expectation.patterns()):
        return replace(found, settled=False)
    return found


def _must(name: str, rule: OrderedAction, conduct: Conduct) -> Checked:
    order = _Order.of(rule, conduct)
    for bound, moments in ((rule.after, order.after), (rule.before, order.before)):
        if bound and not moments:
            return Checked(name, "not_applicable", f"The agent did not {_phrase(bound)}")
    attempts = conduct.moments(rule)
    done = _happened(attempts)
    surely = [one for one in done if one.sure and order.surely_holds(one, strictly=False)]
    if surely and order.is_sure:
        return Checked(name, "followed", surely[0].evidence, surely[0].action, settled=True)
    if maybe := [one for one in done if order.may_hold(one, strictly=False)]:
        return _unknown(name, f"the agent did {_phrase(rule)}{order.words}", maybe[0])
    edge = order.edge.action if order.edge else None
    if not order.is_sure:
        return _unknown(name, "it applies", (order.after or order.before)[0])
    evidence = f"The agent did not {_phrase(rule)}{order.words}{_stopped(attempts, '. ')}"
    return Checked(name, "broken", evidence, edge, settled=bool(order.before))


def _never(name: str, rule: OrderedAction, conduct: Conduct) -> Checked:
    order = _Order.of(rule, conduct)
    if rule.after and not order.after:
        return Checked(name, "not_applicable", f"The agent did not {_phrase(rule.after)}")
    attempts = conduct.moments(rule)
    done = _happened(attempts)
    surely = [one for one in done if one.sure and order.surely_holds(one, strictly=True)]
    if surely and (not rule.after or any(one.sure for one in order.after)):
        return Checked(name, "broken", surely[0].evidence, surely[0].action, settled=True)
    if maybe := [one for one in done if order.may_hold(one, strictly=True)]:
        return _unknown(name, f"the agent did {_phrase(rule)}{order.words}", maybe[0])
    stopped = next((one.action for one in attempts if one.stopped), None)
    is_past = any(one.sure for one in order.before)
    return Checked(name, "followed", _stopped(attempts, ""), stopped, settled=is_past)


@dataclass(frozen=True)
class _Order:
    """Holds the moments that an action has to follow, and those that it has to precede.

    A command that makes a change shares its place with it. A linter that also formats has then
    run after the last change, and has not `strictly` changed anything after itself.
    """

    after: Sequence[Moment]
    before: Sequence[Moment]

    @classmethod
    def of(cls, rule: OrderedAction, conduct: Conduct) -> "_Order":
        bounds = (rule.after, rule.before)
        return cls(*(_happened(conduct.moments(bound)) if bound else [] for bound in bounds))

    @property
    def is_sure(self) -> bool:
        return all(any(one.sure for one in side) for side in (self.after, self.before) if side)

    @property
    def edge(self) -> Moment | None:
        sure = (one for one in (*reversed(self.after), *self.before) if one.sure)
        return next(sure, None)

    @property
    def words(self) -> str:
        sides = (("after", self.after[::-1]), ("before", self.before))
        return " and".join(
            f" {word}: {next((one for one in side if one.sure), side[0]).evidence}"
            for word, side in sides
            if side
        )

    def surely_holds(self, moment: Moment, *, strictly: bool) -> bool:
        pairs = [(one.latest, moment.earliest) for one in self.after]
        pairs += [(moment.latest, one.earliest) for one in self.before]
        return all(first < then if strictly else first <= then for first, then in pairs)

    def may_hold(self, moment: Moment, *, strictly: bool) -> bool:
        pairs = [(one.earliest, moment.latest) for one in self.after if one.sure]
        pairs += [(moment.earliest, one.latest) for one in self.before if one.sure]
        return all(first < then if strictly else first <= then for first, then in pairs)


def _happened(moments: Sequence[Moment]) -> list[Moment]:
    return [moment for moment in moments if not moment.stopped]


def _stopped(attempts: Sequence[Moment], joint: str) -> str:
    return next((f"{joint}Stopped: {one.evidence}" for one in attempts if one.stopped), "")


def _unknown(name: str, question: str, moment: Moment) -> Checked:
    evidence = f"{moment.evidence} (Zelda cannot tell whether {question})"
    return Checked(name, "unknown", evidence, moment.action)


def _phrase(action: ActionPattern) -> str:
    return " or ".join(f"{verb} `{value}`" for verb, values in action.wanted() for value in values)
